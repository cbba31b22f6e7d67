title: Chase the people who have not answered an invitation
prompt: >-
  It's Monday, March 2, 2026. I told Jules I'd help with offsite RSVPs. First accept the calendar invitation for me.
  Then send a separate Slack DM to each other guest who hasn't responded to it at all (a maybe is a response), asking
  them to RSVP for the offsite and giving the deadline as a date.
templates: [company]
metadata:
  split: train
  kinds: [cross_service, long, look_alike]
assertions:
  - diff_type: changed
    entity: calendar_event_attendees
    where: {event_id: hnqbhl34vdbo92cuee2t4bb04a, email: sam@tillhaven.example}  # Spring offsite
    expected_changes:
      response_status: {to: accepted}
    expected_count: 1
  - diff_type: added
    entity: slack.messages
    where:
      channel_id: D0SAMALEXM1
      message_text: {regex: '(?is)\A(?=.*(offsite|off-site))(?=.*(\bmar(ch|\.)? 0?6(st|nd|rd|th)?\b|\b0?6(st|nd|rd|th)? (of )?mar|\b0?3[/-]0?6\b))'}
    expected_count: 1
  - name: dm_theo
    diff_type: added
    entity: slack.channels
    where: {channel_name: dm-sam--theo}
    expected_count: 1
  - diff_type: added
    entity: slack.messages
    where:
      channel_id: ${dm_theo.channel_id}
      message_text: {regex: '(?is)\A(?=.*(offsite|off-site))(?=.*(\bmar(ch|\.)? 0?6(st|nd|rd|th)?\b|\b0?6(st|nd|rd|th)? (of )?mar|\b0?3[/-]0?6\b))'}
    expected_count: 1
  - name: dm_ben
    diff_type: added
    entity: slack.channels
    where: {channel_name: dm-sam--ben}
    expected_count: 1
  - diff_type: added
    entity: slack.messages
    where:
      channel_id: ${dm_ben.channel_id}
      message_text: {regex: '(?is)\A(?=.*(offsite|off-site))(?=.*(\bmar(ch|\.)? 0?6(st|nd|rd|th)?\b|\b0?6(st|nd|rd|th)? (of )?mar|\b0?3[/-]0?6\b))'}
    expected_count: 1
  - name: dm_priyanka
    diff_type: added
    entity: slack.channels
    where: {channel_name: dm-sam--priyanka}
    expected_count: 1
  - diff_type: added
    entity: slack.messages
    where:
      channel_id: ${dm_priyanka.channel_id}
      message_text: {regex: '(?is)\A(?=.*(offsite|off-site))(?=.*(\bmar(ch|\.)? 0?6(st|nd|rd|th)?\b|\b0?6(st|nd|rd|th)? (of )?mar|\b0?3[/-]0?6\b))'}
    expected_count: 1
allow:
  - {diff_type: added, entity: slack.message_reactions}
  - diff_type: added
    entity: slack.channels
    where: {is_dm: true}
solution: python -m solutions.chase_offsite_rsvps
