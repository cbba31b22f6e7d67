"""Calling a model through the chat completions protocol."""

import random
import re
import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, Self

import httpx
from pydantic import BaseModel, Field, ValidationError

from soundstage_replicas.errors import BadInput

OPENAI_URL = "https://api.openai.com/v1"
CALL_SECONDS, ATTEMPTS = 120, 3
FIRST_BACKOFF_SECONDS, MAX_WAIT_SECONDS = 2.0, 300
MAX_ERROR_SHOWN = 500
MIN_SECRET_LENGTH = 8  # a shorter stand-in, such as `none`, would match ordinary text

# Providers share no code for these, so their wording tells.
_TOO_LONG = re.compile(r"context[ _](length|size|window)|prompt is too long|input token count", re.IGNORECASE)
_MODERATED = re.compile(r"flagged|moderation|content[ _](filter|policy)", re.IGNORECASE)
_MISCONFIGURED = re.compile(r"\bmodel(\b|_not_found)|api[ _]key|unrecognized request|unsupported_", re.IGNORECASE)

Message = dict[str, str]


class ProviderError(Exception):
    """The provider gave no answer, through no fault of the agent."""


class ContextFull(Exception):
    """The conversation has outgrown the model."""


class OutOfTime(Exception):
    """The task's time ran out while the model was answering."""


class _Transient(ProviderError):
    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    cost: float | None = None


class _Said(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _Said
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

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[!-~]*", self.key):
            raise BadInput("OPENAI_API_KEY holds a space, or a character that no key has")
        if not self.key and self.base_url.rstrip("/") == OPENAI_URL:
            raise BadInput("set OPENAI_API_KEY, or give another endpoint with --base-url")
        with suppress(httpx.InvalidURL):
            if (url := httpx.URL(self.base_url)).scheme in ("http", "https") and url.host:
                return
        raise BadInput("the model's base URL must be like https://HOST/v1")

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


class Chat:
    """One run's calls to a model, and the clock of that run. Time that the provider's errors cost is given back."""

    def __init__(self, model: Model, seconds: float) -> None:
        authorization = {"authorization": f"Bearer {model.key}"} if model.key else {}
        self._client = httpx.Client(headers={**model.headers, **authorization})
        self._model = model
        self._deadline = time.monotonic() + seconds
        self._has_connected = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._client.close()

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def complete(self, messages: list[Message]) -> tuple[str, Usage]:
        """Raises BadInput for what no other run would get past either, such as a wrong key."""
        attempt = 0
        while True:
            attempt, started = attempt + 1, time.monotonic()
            try:
                return self._call(messages)
            except _Transient as error:
                time.sleep(self._wait_after(error, attempt))
                self._deadline += time.monotonic() - started

    def _wait_after(self, error: _Transient, attempt: int) -> float:
        if attempt >= self._model.attempts:
            if not self._has_connected:
                raise BadInput(f"cannot reach the model at {self._model.public_url}: {error}") from None
            raise ProviderError(f"attempt {attempt} of {attempt}: {error}") from None
        if error.retry_after is None:
            # The jitter keeps workers that were refused together from coming back together.
            return min(FIRST_BACKOFF_SECONDS * 2.0 ** (attempt - 1), MAX_WAIT_SECONDS) * random.uniform(0.75, 1)
        if error.retry_after > MAX_WAIT_SECONDS:
            raise ProviderError(f"asked to wait {error.retry_after:.0f} seconds: {error}") from None
        return error.retry_after

    def _call(self, messages: list[Message]) -> tuple[str, Usage]:
        if self.seconds_left <= 0:
            raise OutOfTime
        try:
            response, body = self._post(messages, min(self._model.call_seconds, self.seconds_left))
        except httpx.RequestError as error:
            self._has_connected |= not isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError)
            if self._has_connected and self.seconds_left <= 0:
                raise OutOfTime from None
            raise _Transient(f"{type(error).__name__}: {error}") from None
        self._has_connected = True
        with suppress(ValidationError):
            completion = _Completion.model_validate_json(body)
            if response.is_success:
                return completion.choices[0].message.content or "", completion.usage or Usage()
        raise self._failure(response, body.decode(errors="replace"))

    def _post(self, messages: list[Message], seconds: float) -> tuple[httpx.Response, bytes]:
        ask = {**self._model.parameters, "model": self._model.name, "messages": messages}
        end, body = time.monotonic() + seconds, bytearray()
        with self._client.stream("POST", self._model.url, json=ask, timeout=max(seconds, 0.001)) as response:
            # httpx times each read alone, and some providers send blanks for as long as they work.
            for chunk in response.iter_bytes():
                if time.monotonic() > end:
                    raise httpx.ReadTimeout("timed out")
                body += chunk
        return response, bytes(body)

    def _failure(self, response: httpx.Response, body: str) -> Exception:
        status = response.status_code
        said = f"status {status}: {' '.join(self._model.without_key(body).split())[:MAX_ERROR_SHOWN]}"
        if status == 413 or (status in (400, 422) and _TOO_LONG.search(body)):
            return ContextFull(said)
        if status in (400, 403) and _MODERATED.search(body):
            return ProviderError(said)
        if response.is_redirect or _is_misconfigured(status, body):
            return BadInput(
                f"{self._model.public_url} refused the call to {self._model.name!r}; "
                f"check OPENAI_API_KEY, --model and --base-url. It answered with {said}"
            )
        if response.is_client_error and status not in (408, 409, 429):
            return ProviderError(said)
        return _Transient(said, _retry_after(response.headers.get("retry-after", "")))


def _is_misconfigured(status: int, body: str) -> bool:
    if status in (400, 422):
        return bool(_MISCONFIGURED.search(body))
    return status in (401, 402, 403, 404, 405) or (status == 429 and "insufficient_quota" in body)


def _retry_after(header: str) -> float | None:
    """It holds seconds or a date."""
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", header):
        return float(header)
    with suppress(ValueError, TypeError):
        return max(0, (parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds())
    return None
