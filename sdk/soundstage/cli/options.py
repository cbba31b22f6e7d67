"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Home = Annotated[
    Path | None, Option("--home", envvar="SOUNDSTAGE_HOME", help="The data folder.", show_default="your user's")
]
Url = Annotated[str | None, Option("--url", envvar="SOUNDSTAGE_URL", help="The control API of a running server.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Allow = Annotated[
    list[str] | None,
    Option("--allow", metavar="HOST[:PORT]", help="A real host that the agent may reach, such as its model's."),
]
Templates = Annotated[
    list[str] | None, Option("--template", "-t", help="A template to start from; repeatable.", show_default="company")
]
User = Annotated[str | None, Option("--user", help="Whom the agent acts as: an id, e-mail address or name.")]
Seed = Annotated[int, Option("--seed", help="Another seed gives other new ids.")]
Now = Annotated[str | None, Option("--now", help="When the clock starts: an ISO time, or `wall` for the real clock.")]
StrictAuth = Annotated[bool, Option("--strict-auth", help="Refuse tokens that Soundstage did not issue.")]
RunId = Annotated[str, Argument(metavar="RUN", help="Its id, the start of that, or `last`.")]
Expect = Annotated[Path | None, Option("--expect", help="A spec to grade the run against, in YAML or JSON.")]
Task = Annotated[
    str | None, Option("--task", metavar="ID|FILE", help="A task, which gives template, user, prompt and spec.")
]
AtStep = Annotated[int | None, Option("--at-step", help="The last step to keep; 0 is the start.", show_default="all")]
