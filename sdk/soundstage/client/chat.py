"""Calling a model through the chat completions protocol."""

import json
import os
import random
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import httpx
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from soundstage.client.provider_errors import Failure, classify, retry_delay
from soundstage.sandbox.redaction import encodable
from soundstage_replicas.errors import BadInput, ProviderError

if TYPE_CHECKING:
    from tenacity import RetryCallState

OPENAI_URL = "https://api.openai.com/v1"
CALL_SECONDS, ATTEMPTS = 120, 3
FIRST_BACKOFF_SECONDS, MAX_WAIT_SECONDS = 2.0, 300
MAX_ERROR_SHOWN = 500
MIN_SECRET_LENGTH = 8  # a shorter stand-in, such as `none`, would match ordinary text
MIN_ECHOED_LENGTH = 20  # and a model may well write one such as `anything`, which must stay as it is

# Values of finish_reason. Mistral has `model_length`, vLLM `abort` and DeepSeek `insufficient_system_resource`.
_FILTERED = re.compile(r"content_filter|safety|recitation|prohibited_content|sensitive")
_BROKEN_OFF = ("error", "abort", "network_error", "insufficient_system_resource")
_MALFORMED = "malformed_function_call"  # Gemini's
_CUT_OFF = ("length", "max_tokens")
_CONTEXT_FULL = ("model_length", "model_context_window_exceeded")
_HEADERS = {"OPENAI_ORG_ID": "openai-organization", "OPENAI_PROJECT_ID": "openai-project"}

Message = dict[str, Any]


class ContextFull(Exception):
    """The conversation has outgrown the model."""


class OutOfTime(Exception):
    """The task's time ran out while the model was answering."""


class NoConnection(BadInput):
    """No call has reached the endpoint yet."""


class RateLimited(ProviderError):
    """The provider wants fewer calls."""


class Declined(ProviderError):
    """The provider will not answer these messages, for what they hold or for their size."""


class Refused(ProviderError):
    """The provider calls the request bad, and gives no reason that we know."""


class _Transient(ProviderError):
    def __init__(
        self, message: str, retry_after: float | None = None, in_the_end: type[ProviderError] = ProviderError
    ) -> None:
        super().__init__(message)
        self.retry_after, self.in_the_end = retry_after, in_the_end


class SettingNames(NamedTuple):
    """What errors call a model's settings."""

    key: str = "OPENAI_API_KEY"
    model: str = "--model"
    base_url: str = "--base-url"


class Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    cost: float | None = None


@dataclass(frozen=True)
class Reply:
    text: str
    usage: Usage
    is_cut_off: bool = False  # by the limit on its tokens
    is_malformed: bool = False  # the provider could not parse what the model wrote
    more: Message = field(default_factory=dict)  # the message's other fields, such as its tool calls


def text_of(content: object) -> str:
    """A message's text, without the parts that are reasoning, as Mistral sends it."""
    if isinstance(content, list):
        return "".join(map(text_of, content))
    if isinstance(content, dict):
        return text_of(content.get("text")) if content.get("type", "text") in ("text", "output_text") else ""
    return "" if content is None else str(content)


class _Said(BaseModel):
    model_config = ConfigDict(extra="allow")

    content: str | list[dict[str, Any] | str] | None = None
    refusal: str | None = None

    @property
    def text(self) -> str:
        return text_of(self.content) or self.refusal or ""


class _Choice(BaseModel):
    message: _Said | None = None  # Gemini leaves it out if it has nothing to say
    finish_reason: str | None = None
    error: None = None  # OpenRouter reports here, with status 200, a failure in the middle of an answer


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: Usage | None = None


@dataclass(frozen=True)
class Model:
    name: str
    base_url: str = OPENAI_URL
    key: str = field(default="", repr=False)
    headers: dict[str, str] = field(default_factory=dict)
    parameters: dict[str, Any] = field(default_factory=dict)  # more fields of each request
    call_seconds: float = CALL_SECONDS
    attempts: int = ATTEMPTS
    names: SettingNames = field(default_factory=SettingNames)
    is_direct: bool = False  # whether to ignore the proxy variables

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[!-~]*", self.key):
            raise BadInput(f"{self.names.key} holds a space, or a character that no key has")
        if not self.key and self.base_url.rstrip("/") == OPENAI_URL:
            raise BadInput(f"set {self.names.key}, or give another endpoint with {self.names.base_url}")
        with suppress(httpx.InvalidURL):
            if (url := httpx.URL(self.base_url)).scheme in ("http", "https") and url.host:
                return
        raise BadInput(f"the model's base URL must be like https://HOST/v1; check {self.names.base_url}")

    @property
    def url(self) -> httpx.URL:
        base = httpx.URL(self.base_url)
        return base.copy_with(path=f"{base.path.rstrip('/')}/chat/completions")

    @property
    def public_url(self) -> str:
        """Without the parts that may hold a secret."""
        return str(httpx.URL(self.base_url).copy_with(userinfo=b"", query=None)).rstrip("/")

    def without_key(self, text: str) -> str:
        return text.replace(self.key, "[key]") if len(self.key) >= MIN_SECRET_LENGTH else text

    def misconfigured(self, said: str) -> BadInput:
        return BadInput(
            f"{self.public_url} refused the call to {self.name!r}; "
            f"check {self.names.key}, {self.names.model} and {self.names.base_url}. It answered with {said}"
        )


def openai_credentials() -> tuple[str, dict[str, str]]:
    """The key and the headers that OpenAI's variables give."""
    headers = {header: os.environ[variable] for variable, header in _HEADERS.items() if os.environ.get(variable)}
    return os.environ.get("OPENAI_API_KEY", "").strip(), headers


class Chat:
    """One run's calls to a model, and the clock of that run. Time that the provider's errors cost is given back."""

    def __init__(self, model: Model, seconds: float, tools: Sequence[Message] = ()) -> None:
        authorization = {"authorization": f"Bearer {model.key}"} if model.key else {}
        transport = httpx.HTTPTransport() if model.is_direct else None
        self._client = httpx.Client(headers={**model.headers, **authorization}, transport=transport)
        self._model, self._tools = model, {"tools": list(tools)} if tools else {}
        self._deadline = time.monotonic() + seconds
        self._has_connected = self._has_answered = False
        self._called_at = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._client.close()

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def complete(self, messages: list[Message]) -> Reply:
        """Raises BadInput for what no other run would get past either, such as a wrong key."""
        import tenacity

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(_Transient),
            stop=tenacity.stop_after_attempt(self._model.attempts),
            wait=_wait,
            sleep=self._sleep,
            reraise=True,
        )
        try:
            reply = retrying(self._call, messages)
        except _Transient as error:
            if not self._has_connected:
                raise NoConnection(f"cannot reach the model at {self._model.public_url}: {error}") from None
            raise error.in_the_end(f"attempt {self._model.attempts} of {self._model.attempts}: {error}") from None
        except ContextFull as error:
            if self._has_answered:
                raise
            raise Declined(f"the task does not fit into the model's context; {error}") from None
        self._has_answered = True
        return reply

    def _sleep(self, seconds: float) -> None:
        time.sleep(seconds)
        self._deadline += time.monotonic() - self._called_at

    def _call(self, messages: list[Message]) -> Reply:
        self._called_at = time.monotonic()
        if self.seconds_left <= 0:
            raise OutOfTime
        try:
            response, body = self._post(messages, min(self._model.call_seconds, self.seconds_left))
        except httpx.RequestError as error:
            self._has_connected |= not isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError)
            if self._has_connected and self.seconds_left <= 0:
                raise OutOfTime from None
            raise _Transient(f"{type(error).__name__}: {error}") from None
        self._has_connected, text = True, body.decode(errors="replace")
        if len(self._model.key) >= MIN_ECHOED_LENGTH:
            text = self._model.without_key(text)
        with suppress(ValidationError, ValueError):
            # Through `json`, which takes the lone surrogates that a model can write.
            completion = _Completion.model_validate_json(encodable(json.dumps(json.loads(text), ensure_ascii=False)))
            if response.is_success:
                return _read(completion)
        return self._after_failure(response, text)

    def _post(self, messages: list[Message], seconds: float) -> tuple[httpx.Response, bytes]:
        ask = {**self._model.parameters, **self._tools, "model": self._model.name, "messages": messages}
        end, body = time.monotonic() + seconds, bytearray()
        with self._client.stream("POST", self._model.url, json=ask, timeout=max(seconds, 0.001)) as response:
            # httpx times each read alone, and some providers send blanks for as long as they work.
            for chunk in response.iter_bytes():
                if time.monotonic() > end:
                    raise httpx.ReadTimeout("timed out")
                body += chunk
        return response, bytes(body)

    def _after_failure(self, response: httpx.Response, body: str) -> Reply:
        said = f"status {response.status_code}: {' '.join(self._model.without_key(body).split())[:MAX_ERROR_SHOWN]}"
        match failure := classify(response.status_code, body):
            case Failure.MALFORMED:  # the model's own doing, so it must not void the run
                return Reply("", Usage(), is_malformed=True)
            case Failure.CONTEXT_FULL:
                raise ContextFull(said)
            case Failure.MISCONFIGURED if not (self._has_answered and response.status_code in (400, 422)):
                raise self._model.misconfigured(said)
            case Failure.DECLINED:
                raise Declined(said)
            case Failure.PASSING | Failure.RATE_LIMITED:
                kind = RateLimited if failure is Failure.RATE_LIMITED else ProviderError
                delay = retry_delay(response.headers, body)
                if delay is None or delay <= MAX_WAIT_SECONDS:
                    raise _Transient(said, delay, kind)
                raise kind(f"asked to wait {delay:.0f} seconds: {said}")
        raise Refused(said)


def _read(completion: _Completion) -> Reply:
    choice = completion.choices[0]
    reason = (choice.finish_reason or "").lower()
    if _FILTERED.match(reason):
        raise Declined(f"the provider withheld the reply: finish_reason is {reason}")
    if reason in _BROKEN_OFF or not (reason or choice.message):
        raise _Transient(f"the provider broke off the reply: finish_reason is {reason or 'missing'}")
    if reason in _CONTEXT_FULL:
        raise ContextFull(f"finish_reason is {reason}")
    said, usage = choice.message or _Said(), completion.usage or Usage()
    return Reply(said.text, usage, reason in _CUT_OFF, _MALFORMED in reason, said.model_extra or {})


def _wait(state: "RetryCallState") -> float:
    error = state.outcome and state.outcome.exception()
    if isinstance(error, _Transient) and error.retry_after is not None:
        return error.retry_after
    # The jitter keeps workers that were refused together from coming back together.
    return min(FIRST_BACKOFF_SECONDS * 2.0 ** (state.attempt_number - 1), MAX_WAIT_SECONDS) * random.uniform(0.75, 1)
