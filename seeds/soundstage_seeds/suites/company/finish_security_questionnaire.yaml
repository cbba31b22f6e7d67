title: Answer a questionnaire from a design doc
prompt: >-
  Please finish my part of the Marlow Cycles security questionnaire in Box. Don't edit the file: leave one comment on
  it that answers the three open questions from my wallet token design doc, as things stand today. Then mark my Box
  task on it complete, and tell Alex in a Slack DM that my answers are on the questionnaire.
templates: [company]
metadata:
  split: train
  kinds: [cross_service, look_alike, stale]
assertions:
  - name: answers
    diff_type: added
    entity: box_comments
    where:
      file_id: '244228705063'  # Security Questionnaire.md
      message: {regex: (?is)\A(?=.*AES.?256)(?=.*(\b90|ninety))(?=.*\b(no|not|never|don.t)\b), not_regex: (?i)\b180\b}
    expected_count: 1
  - diff_type: changed
    entity: box_task_assignments
    where: {id: '78311742909'}
    expected_changes:
      resolution_state:
        to:
          in: [completed, approved]
    ignore: [message, completed_at]
    expected_count: 1
  - diff_type: added
    entity: slack.messages
    where:
      channel_id: D0SAMALEXM1
      message_text: {regex: (?i)questionnaire|marlow}
    follows: answers
    expected_count: 1
allow:
  - {diff_type: added, entity: slack.message_reactions}
  - diff_type: added
    entity: slack.channels
    where: {is_dm: true}
solution: python -m solutions.finish_security_questionnaire
