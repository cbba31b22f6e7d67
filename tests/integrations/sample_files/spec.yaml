assertions:
  - {diff_type: added, entity: slack.messages, where: {message_text: Hello}, expected_count: 1}
