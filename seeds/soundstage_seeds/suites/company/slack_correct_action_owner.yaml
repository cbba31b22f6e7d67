title: Edit an action list whose owner changed
prompt: >-
  One of the actions in the list that I posted after the INC-42 review has since changed hands. Edit that Slack message
  so that it names the new owner instead of the old one, and keep the rest as it is.
templates: [company/slack]
metadata: {split: train, kinds: [stale]}
assertions:
  - diff_type: changed
    entity: messages
    where: {message_id: "1770227436.206900"}
    expected_changes:
      message_text:
        to:
          regex: '(?is)INC-42.*PLT-63[^\n]*kiran.*PLT-62[^\n]*ingrid.*CHK-116[^\n]*(alex chen|U0ALEXCHEN1)'
          i_not_contains: marcus
    ignore: [blocks]
    expected_count: 1
allow:
  - {diff_type: added, entity: channel_members, where: {user_id: U0SAM000001}}
  - {diff_type: added, entity: message_reactions}
solution: python -m solutions.slack_correct_action_owner
