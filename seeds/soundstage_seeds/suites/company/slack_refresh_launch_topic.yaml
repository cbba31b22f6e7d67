title: A topic and a pin with old launch dates
prompt: >-
  People keep quoting old launch dates from #express-pay-launch. Put the current date in the channel's topic in place
  of the old one, and unpin any message there that gives a launch date we've dropped. No need to announce it.
templates: [company/slack]
metadata: {split: train, kinds: [stale]}
assertions:
  - diff_type: changed
    entity: channels
    where: {channel_id: C0EXPRESSP1}
    expected_changes:
      topic_text:
        to:
          regex: '(?i)\bmar(ch|\.)? 17(th)?\b|\b17(th)? (of )?mar|\b0?3[/-]17\b'
          not_regex: '(?i)\b(feb(ruary|\.)? 24|mar(ch|\.)? 10)(th)?\b'
    expected_count: 1
  - {diff_type: removed, entity: pins, where: {message_id: "1767646838.762300"}, expected_count: 1}
allow:
  - {diff_type: added, entity: channel_members, where: {user_id: U0SAM000001}}
  - {diff_type: added, entity: message_reactions}
solution: python -m solutions.slack_refresh_launch_topic
