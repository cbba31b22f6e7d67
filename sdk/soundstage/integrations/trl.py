"""Any suite as a dataset, an environment and a reward for TRL's `GRPOTrainer`."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal

from soundstage.client.chat import text_of
from soundstage.client.extras import needing
from soundstage.client.reasoning import without_reasoning
from soundstage.episodes.conversation import Message
from soundstage.episodes.episode import Episode, system_prompt
from soundstage.integrations.suites import Selection, Setup
from soundstage_replicas.errors import BadInput

with needing("trl"):
    from datasets import Dataset


def dataset(suite: str = "company", **options: Any) -> Dataset:
    """A row for each seed of each task of a `suite`. The `options` choose them."""
    selection = Selection.parse({"suite": suite, **options})
    # Only an open environment knows the briefing and the prompt, so `reset` fills in the last message.
    opening = [{"role": "system", "content": system_prompt()}, {"role": "user", "content": ""}]
    return Dataset.from_list([{"prompt": opening, **selection.row(it)} for it in selection.problems()])


def environment_factory(**options: Any) -> Callable[[], "Environment"]:
    """For the trainer's argument of that name. The `options` say how each episode is opened."""
    if "max_turns" in options:
        raise BadInput("TRL counts the turns: set max_tool_calling_iterations in its GRPOConfig")
    setup = Setup.parse(options)
    return partial(ShellEnvironment if setup.tools == "shell" else ApiEnvironment, setup)


def reward(
    environments: Sequence["Environment"], completions: Sequence[Sequence[Message]], **columns: Any
) -> list[float | None]:
    """Ends each of the `environments`' episodes, whose answer is the last message of its one of the `completions`.

    A run that is not scored gets None, so TRL gives it no advantage. The dataset's other `columns` are not used.
    """
    return [it._finish(completion) for it, completion in zip(environments, completions, strict=True)]


class Environment:
    """TRL makes a tool of each public method but `reset`, from its signature and its docstring."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._episode: Episode | None = None

    def reset(self, suite: str, task: str, seed: int, **columns: Any) -> str:
        """Open the episode of a row. TRL closes no instance, and uses each again."""
        if self._episode:
            self._episode.close()
        self._episode = None
        self._episode = episode = self._setup.open(suite, task, seed)
        return f"{episode.briefing}\n\n{episode.prompt}"

    @property
    def _open_episode(self) -> Episode:
        if self._episode is None:
            raise BadInput("no episode is open: call reset with a row of the dataset")
        return self._episode

    def _finish(self, completion: Sequence[Message]) -> float | None:
        with self._open_episode as episode:
            last = completion[-1] if completion else {}
            has_answered = last.get("role") == "assistant" and not last.get("tool_calls")
            answer = without_reasoning(text_of(last.get("content"))).strip() if has_answered else None
            ending: Any = None if has_answered else "turn_limit"
            return episode.finish(answer, ending=ending, transcript=[*episode.messages, *completion]).reward


class ShellEnvironment(Environment):
    def execute_bash(self, code: str) -> str:
        """Run bash code, and get its output. Call the web APIs from it, with a tool such as curl.

        Args:
            code: The code to run. Files last from one call to the next; variables do not.
        """
        return self._open_episode.step("execute_bash", {"code": code})


class ApiEnvironment(Environment):
    def call_api(
        self,
        method: Literal["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"],
        url: str,
        query: dict[str, Any] | None = None,
        headers: dict[str, str] | None = None,
        json_body: dict[str, Any] | None = None,
        form: dict[str, Any] | None = None,
        file: dict[str, Any] | None = None,
        offset: int = 0,
    ) -> str:
        """Send an HTTP request to one of the services. Gives the status and the body.

        Args:
            method: The HTTP method.
            url: A whole https URL.
            query: Parameters of the URL.
            headers: More headers. You are already signed in.
            json_body: A body of JSON.
            form: Or a form's fields.
            file: A file to upload, with `content`, `filename`, and `field` for its name in the form.
            offset: The character at which to go on reading a reply that was cut.
        """
        body = {"json_body": json_body, "form": form, "file": file}
        request = {"method": method, "url": url, "query": query, "headers": headers, **body, "offset": offset}
        return self._open_episode.step("call_api", request)

    def look_up_operation(self, service: str, query: str = "", offset: int = 0) -> str:
        """List the operations that have the query's words. An exact name gives its arguments, or a GraphQL type.

        Args:
            service: A service's name.
            query: Words, or a name.
            offset: The character at which to go on reading a reply that was cut.
        """
        return self._open_episode.step("look_up_operation", {"service": service, "query": query, "offset": offset})
