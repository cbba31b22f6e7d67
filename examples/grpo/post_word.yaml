# Seeds 0 to 47 have the first twelve words, and seeds 48 to 63 the last four.
prompt: Post the word ${word} in the Slack channel ${channel.name}.
templates: [company/slack]
vars:
  channel:
    - {name: general, id: C0GENERAL01}
    - {name: random, id: C0RANDOM001}
    - {name: incidents, id: C0INCIDENT1}
    - {name: engineering, id: C0ENGINEER1}
  word: [apple, river, candle, tiger, window, garden, pencil, rocket, butter, island, violin, marble,
         forest, hammer, lemon, castle]
assertions:
  - {diff_type: added, entity: messages, where: {channel_id: "${channel.id}", message_text: "${word}"}, expected_count: 1}
solution: curl -so /dev/null https://slack.com/api/chat.postMessage -d channel=${channel.name} -d text=${word} && echo Done.
