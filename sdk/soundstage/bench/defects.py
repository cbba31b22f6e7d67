"""Tasks of Agent-Diff's benchmark that an agent fails by doing just what the prompt asks."""

# A task's id in the dataset, its name in a suite file (same prompt and assertions), and what is wrong with it.
_DEFECTS = (
    (
        "calendar_202",
        "calendar-bench:test_39",
        "One assertion lets an event change only its status, while another needs it at a new time and place.",
    ),
    (
        "calendar_208",
        "calendar-bench:test_45",
        "A recurrence rule has to change, yet it starts out as requested. Only a new spelling of the same rule passes.",
    ),
    (
        "linear_33",
        "linear-bench:test_33",
        "It checks for a workflow state by an id that appears in neither the seed nor the prompt.",
    ),
    (
        "linear_44",
        "linear-bench:test_45",
        "A strict assertion on the new issue rules out the status and label changes that the prompt asks for.",
    ),
    (
        "slack_106",
        "slack-bench-v2:test_50",
        "A channel's name, topic and archive flag must all change, but each of two strict assertions admits only some.",
    ),
    (
        "slack_108",
        "slack-bench-v2:test_52",
        "The agent has to edit one colleague's message and delete another's, and Slack permits it neither.",
    ),
    (
        "slack_113",
        "slack-bench-v2:test_57",
        "The agent has to delete a message about lunch, but wrote none of them, so Slack refuses.",
    ),
)

KNOWN_DEFECTS = {name: reason for *names, reason in _DEFECTS for name in names}
