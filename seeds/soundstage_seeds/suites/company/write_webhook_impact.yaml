title: Gather the figures that a postmortem lacks
prompt: >-
  Ingrid needs three figures for the empty Impact section of her webhook postmortem: how late webhooks got at worst,
  how many were queued during the incident, and how many merchants wrote in. She's still editing, so put all three in
  one comment on the file in Box. Then comment on her Linear issue for the write-up to say that the impact figures are
  there.
templates: [company]
metadata:
  split: train
  kinds: [cross_service]
assertions:
  - name: figures
    diff_type: added
    entity: box_comments
    where:
      file_id: '908745207573'  # INC-44 Webhook Delays.md
      message: {regex: '(?is)\A(?=.*\b40[ -]?min)(?=.*\b180(,?000| ?k| thousand))(?=.*\b23\b)'}
    expected_count: 1
  - diff_type: added
    entity: linear.comments
    where:
      issueId: 9d963372-8ff2-4394-b543-b4a35ca9cb99  # PLT-72
      body: {regex: (?i)impact|figures}
    follows: figures
    expected_count: 1
solution: python -m solutions.write_webhook_impact
