title: Add up one merchant's rows in a spreadsheet
prompt: >-
  Going by the beta's figures in Box, how many Express Pay orders has ${merchant.name} taken in all? Answer with the
  number only.
templates: [company/box]
metadata: {split: train, kinds: [question]}
vars:
  merchant:
    - {name: Copper Kettle Tea, orders: 525}
    - {name: Juniper Toys, orders: 316}
answer:
  regex: '\b${merchant.orders}\b'
  not_regex: '\b(214|262|301|288|1,?065|1,?906)\b|(?s:525.*316|316.*525)'
solution: python -m solutions.box_beta_orders
