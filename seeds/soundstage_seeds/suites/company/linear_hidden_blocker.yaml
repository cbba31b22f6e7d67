title: The blocker that has no label
prompt: >-
  We track the Express Pay launch by the "Launch blocker" label in Linear, but I suspect that one of those issues is
  itself blocked by an open issue that lacks the label. Which issue is doing the blocking, and who has it? Give just its
  identifier and the assignee's name.
templates: [company/linear]
metadata: {split: test, kinds: [question]}
answer:
  - {regex: '(?i)\bSTO-82\b'}
  - {regex: '(?i)\bzo[eë]\b'}
  - {not_regex: '(?i)\b(?!STO-82\b|SUP-40\b)(CHK|PLT|STO|SUP)-\d+'}
solution: python -m solutions.linear_hidden_blocker
