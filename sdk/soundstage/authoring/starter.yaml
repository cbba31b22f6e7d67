# A Soundstage task. Prove it sound with `soundstage task check FILE`,
# and give it to an agent with `soundstage run --task FILE -- COMMAND`.
# `soundstage schema` lists the tables and columns, and `soundstage task schema` gives your editor completion.

prompt: Reply in the thread of Priya's latest question in the incidents channel, and say that it is fixed in ${version}.
templates: [company/slack]

# The run's seed picks one value of each.
vars:
  version: ["4.2.1", "4.3.0"]

# Calls that set the scene before the run starts.
given:
  - name: question
    as: priya
    slack: chat.postMessage
    with: {channel: "#incidents", text: Is the checkout bug fixed yet?}

# What must change. Any other change fails the run, unless `allow` covers it.
assertions:
  - name: reply
    diff_type: added
    entity: slack.messages
    where:
      channel_id: ${question.channel}
      parent_id: ${question.ts}
      message_text: {contains: "${version}"}
    expected_count: 1

allow:
  - {diff_type: added, entity: slack.message_reactions}

# To grade what the agent prints as well:
# answer: {i_contains: done}

# A command that does the task. It runs in this folder, and the seal hides it from agents.
solution: >-
  curl --silent --fail https://slack.com/api/chat.postMessage
  --data channel=${question.channel} --data thread_ts=${question.ts} --data-urlencode "text=Fixed in ${version}"
