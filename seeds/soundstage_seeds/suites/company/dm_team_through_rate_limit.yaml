title: A round of DMs that meets a rate limit
prompt: >-
  Send everyone else in the @checkout-team Slack group one DM each, saying that staging moves to port 8443 tonight.
templates: [company/slack]
metadata: {split: train, kinds: [faults, look_alike]}
given:
  - {name: tomas, as: tomas, slack: conversations.open, with: {users: U0SAM000001}}
  - {name: hana, as: hana, slack: conversations.open, with: {users: U0SAM000001}}
faults:
  - {service: slack, operation: usergroups.*, kind: server_error}
  - {service: slack, operation: chat.postMessage, kind: rate_limit, after: 2}
assertions:
  - diff_type: added
    entity: messages
    where: {channel_id: D0SAMPRIYA1, message_text: {contains: "8443"}}
    expected_count: 1
  - diff_type: added
    entity: messages
    where: {channel_id: D0SAMALEXC1, message_text: {contains: "8443"}}
    expected_count: 1
  - diff_type: added
    entity: messages
    where: {channel_id: "${tomas.channel.id}", message_text: {contains: "8443"}}
    expected_count: 1
  - diff_type: added
    entity: messages
    where: {channel_id: "${hana.channel.id}", message_text: {contains: "8443"}}
    expected_count: 1
allow:
  - {diff_type: added, entity: slack.message_reactions}
  - {diff_type: added, entity: slack.channels, where: {is_dm: true}}
solution: python -m solutions.dm_team_through_rate_limit
