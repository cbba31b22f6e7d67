"""What the agents with a model tell it."""

_INSTRUCTIONS = """\
You carry out a user's task by calling web APIs from a bash shell, with a tool such as curl.

{briefing}

Write each reply in one of two forms. To run a command:

<thinking>your reasoning</thinking>
<action>one bash command</action>

Then stop. Its output comes back in <observation> tags. Files last from one command to the next; variables do not.
When the task is complete:

<thinking>your reasoning</thinking>
<done>your answer to the user</done>"""

REMINDER = (
    "That reply had no action and no answer. After <thinking>...</thinking>, write either "
    "<action>one bash command</action> or <done>your answer to the user</done>."
)
UNPARSED = (
    "That tool call could not be parsed, so it was not run. Write it again, with a JSON object for its arguments."
)
CUT_OFF = "That reply was cut off at the limit on its length, so nothing in it was run. Write a shorter one."


def instructions(briefing: str) -> str:
    return _INSTRUCTIONS.format(briefing=briefing)
