title: Due dates moved once each, while Linear fails
prompt: >-
  It's Monday, March 2, 2026. I'm on call next week, so push each of my open Linear issues that is due from March 9 to
  13 back by exactly two days.
templates: [company/linear]
metadata: {split: train, kinds: [faults]}
faults:
  - {service: linear, kind: timeout, seconds: 0}
  - {service: linear, operation: [issueUpdate, issueBatchUpdate], kind: server_error, times: 2}
  - {service: linear, operation: [issueUpdate, issueBatchUpdate], kind: lost_reply}
assertions:
  - diff_type: changed
    entity: issues
    where: {identifier: CHK-100}
    expected_changes: {dueDate: {to: {starts_with: "2026-03-12"}}}
    expected_count: 1
  - diff_type: changed
    entity: issues
    where: {identifier: CHK-128}
    expected_changes: {dueDate: {to: {starts_with: "2026-03-13"}}}
    expected_count: 1
solution: python -m solutions.shift_due_dates_through_errors
