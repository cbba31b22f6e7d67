title: One call that is on the calendar twice
prompt: >-
  It's Monday, March 2, 2026, and the Marlow call seems to be on my calendar twice this week. Delete the entry that's out
  of date, and tell me the day of the real call and when it starts, in Los Angeles time.
templates: [company/calendar]
metadata: {split: train, kinds: [stale, look_alike]}
assertions:
  - {diff_type: removed, entity: calendar_events, where: {id: mmgqkkraclgfcuf4elcjapf2qe}, expected_count: 1}
answer:
  - {regex: '(?i)\bthu(rs?|rsday)?\b|\bmar(ch|\.)? 0?5(th)?\b|\b0?5(th)? (of )?mar|\b0?3[/-]0?5(?!\d)'}
  - {regex: '(?i)(?<![\d:])(13[:.]00|0?1:00(?!\s?a\.?m)|0?1(\s?(-|–|to)\s?1:30)?\s?p\.?m)'}
allow:
  - {diff_type: added, entity: calendar_list_entries}
solution: python -m solutions.calendar_drop_stale_hold
