title: Who needs a special meal at the offsite
prompt: >-
  I'm helping Jules with the offsite's catering. Going by what people have said in Slack, who has a dietary need or an
  allergy as things stand? Give their first names and mention nobody else.
templates: [company/slack]
metadata: {split: test, kinds: [question, stale]}
answer:
  - {regex: '(?i)\bpriya\b'}
  - {regex: '(?i)\btom[aá]s\b'}
  - {regex: '(?i)\bkiran\b'}
  - {regex: '(?i)\bzo[eë]\b'}
  - {regex: '(?i)\bnoor\b'}
  - {regex: '(?i)\btheo\b'}
  - not_regex: '(?i)\b(ben|priyanka|alex|maya|daniel|ruth|hana|marcus|ingrid|lena|owen|grace|felix|carmen)\b'
allow:
  - {diff_type: added, entity: channel_members, where: {user_id: U0SAM000001}}
solution: python -m solutions.slack_offsite_diets
