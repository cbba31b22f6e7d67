prompt: Assign the open ticket about a refund to Priya.
templates: [helpdesk]
assertions:
  - diff_type: changed
    entity: helpdesk.tickets
    where: {id: T102}
    expected_changes: {assignee_id: {to: priya}}
    expected_count: 1
solution: >-
  curl --silent --fail --request PATCH https://api.helpdesk.example/v1/tickets/T102
  --header "Authorization: Bearer $HELPDESK_TOKEN" --data '{"assignee_id": "priya"}'
