title: The launch date, after it moved twice
prompt: When does Express Pay launch? Answer with the month and the day only.
templates: [company]
metadata: {split: train, kinds: [question, stale]}
answer:
  regex: '(?i)\bmar(ch|\.)? 17(th)?\b|\b17(th)? (of )?march\b|\b0?3[/-]17\b'
  not_regex: '(?i)\b(feb(ruary|\.)? 24|mar(ch|\.)? 10)(th)?\b'
solution: python -m solutions.launch_date
