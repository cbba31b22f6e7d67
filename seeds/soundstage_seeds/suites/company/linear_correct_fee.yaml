title: A description with the fee that was not chosen
prompt: >-
  The Linear issue about billing the Express Pay fee still has the early working figure in its description. Replace that
  sentence with what was decided for each plan, so that the old figure is gone, and keep the rest of the description.
templates: [company/linear]
metadata: {split: train, kinds: [stale]}
assertions:
  - diff_type: changed
    entity: issues
    where: {identifier: CHK-98}
    expected_changes:
      description:
        to:
          regex: '(?is)^(?=.*add a line to the monthly invoice)(?=.*growth)(?=.*starter)(?=.*\b0\.20? ?(%|per ?cent))'
          not_regex: '(?i)0\.3|0\.2 ?% (on|for) growth|growth(:| pays| is) 0\.2'
    expected_count: 1
allow:
  - {diff_type: added, entity: reactions}
  - {diff_type: added, entity: comments, where: {issueId: 977f531b-6cd5-47cc-87f5-098e985abfaa}}
solution: python -m solutions.linear_correct_fee
