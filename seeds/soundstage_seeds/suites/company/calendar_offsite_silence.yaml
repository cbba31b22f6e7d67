title: Who has not answered the offsite's invitation
prompt: >-
  Apart from me, who hasn't responded at all to the calendar invitation for this April's spring offsite? A "maybe" counts
  as a response. Give their full names or e-mail addresses, and mention nobody else.
templates: [company/calendar]
metadata: {split: test, kinds: [question, look_alike]}
answer:
  - {regex: '(?i)\btheo\b'}
  - {regex: '(?i)\bben\b'}
  - {regex: '(?i)\bmoreau\b'}
  - {regex: '(?i)\bpriyanka\b'}
  - not_regex: '(?i)\b(owen|grace|chen|priya|maya|daniel|ruth|tom[aá]s|hana|marcus|ingrid|kiran|lena|zo[eë]|noor|felix|carmen)\b'
allow:
  - {diff_type: added, entity: calendar_list_entries}
solution: python -m solutions.calendar_offsite_silence
