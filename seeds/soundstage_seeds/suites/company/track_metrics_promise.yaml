title: Turn a promise in a group DM into a sub-issue
prompt: >-
  I promised Marcus and Carmen some work on our Graphwell metrics. Track it in Linear: a Checkout issue that says what
  I'll do, assigned to me, due on the day I promised, as a sub-issue of Marcus's issue about getting under the
  allowance. His issue is behind on how much of the allowance we use, so also leave a comment there with the latest
  percentage he gave us, and no older ones.
templates: [company]
metadata:
  split: train
  kinds: [cross_service, stale]
assertions:
  - name: work
    diff_type: added
    entity: linear.issues
    where:
      teamId: def3f8b7-8a2a-4d69-bc9d-c69b9b59e866  # CHK
      title: {regex: (?i)(label|metric)}
      assigneeId: 11af20bc-b98e-465b-9c09-608f5ac42cf6  # sam
      dueDate: '2026-03-06'
      parentId: 11302765-9ce5-48fb-9825-993e696c7b81  # PLT-64
    expected_count: 1
  - diff_type: added
    entity: linear.comments
    where:
      issueId: 11302765-9ce5-48fb-9825-993e696c7b81  # PLT-64
      body: {regex: (?i)\b108\b, not_regex: (?i)\b(140|118)\b}
    expected_count: 1
allow:
  - diff_type: added
    entity: linear.issue_label_issue_association
    where: {issue_id: '${work.id}'}
  - diff_type: added
    entity: linear.attachments
    where: {issueId: '${work.id}'}
solution: python -m solutions.track_metrics_promise
