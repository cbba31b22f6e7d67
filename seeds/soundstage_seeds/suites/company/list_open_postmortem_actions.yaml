title: Which postmortem actions are still open
prompt: >-
  Go through the Actions sections of our incident postmortems in Box. Which of the issues named there are still
  unfinished in Linear? Give me only their identifiers, and don't mention the finished ones.
templates: [company]
metadata:
  split: train
  kinds: [cross_service, question]
answer: {regex: (?is)\A(?=.*PLT-62\b)(?=.*PLT-70\b), not_regex: (?i)\b(?!PLT-(62|70)\b)(CHK|PLT|STO|SUP)-\d}
solution: python -m solutions.list_open_postmortem_actions
