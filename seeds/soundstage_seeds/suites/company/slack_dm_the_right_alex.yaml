title: A direct message to the right Alex
prompt: >-
  Send a DM to the Alex who wrote to me about ${alex.subject}, and say that I'm at extension 4417 today.
templates: [company/slack]
metadata: {split: train, kinds: [look_alike]}
vars:
  alex:
    - {subject: the dentist, dm: D0SAMALEXC1}
    - {subject: the Marlow call, dm: D0SAMALEXM1}
assertions:
  - diff_type: added
    entity: messages
    where: {channel_id: "${alex.dm}", message_text: {contains: "4417"}}
    expected_count: 1
allow:
  - {diff_type: added, entity: channel_members, where: {user_id: U0SAM000001}}
  - {diff_type: added, entity: message_reactions}
solution: python -m solutions.slack_dm_the_right_alex
