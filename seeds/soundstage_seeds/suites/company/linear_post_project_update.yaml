title: A project update that lists what is left
prompt: >-
  Kiran asked me to post this week's project update in Linear for the database upgrade. Mark it at risk, and list the
  identifiers of the issues that are still open in that project. Mention no other issues.
templates: [company/linear]
metadata: {split: train, kinds: []}
assertions:
  - diff_type: added
    entity: project_updates
    where:
      projectId: 2af3a7e2-aac5-443b-8fb0-f7cb0d88de85 # Postgres 16 Upgrade
      health: atRisk
      body:
        regex: '(?is)^(?=.*PLT-53\b)(?=.*PLT-59\b)(?=.*PLT-69\b)'
        not_regex: '(?i)\b(?!PLT-(53|59|69)\b)(CHK|PLT|STO|SUP)-\d+'
    expected_count: 1
allow:
  - {diff_type: added, entity: reactions}
solution: python -m solutions.linear_post_project_update
