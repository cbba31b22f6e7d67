"""Sending a CLI's call to its model's provider, with the real key and the react agent's retries."""

import json
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import httpx
import tenacity

from soundstage.bench.coding_agents.protocols import Protocol, Reply, Request
from soundstage.client.chat import FIRST_BACKOFF_SECONDS, MAX_ERROR_SHOWN, MAX_WAIT_SECONDS, Model
from soundstage.client.provider_errors import Failure, classify, retry_delay

# Of one connection, or about the body's bytes, which change on the way.
_NOT_PASSED_ON = {
    *("host", "connection", "keep-alive", "transfer-encoding", "upgrade", "expect", "te"),
    *("content-length", "content-encoding", "accept-encoding", "set-cookie"),
}
_CREDENTIALS = {"authorization", "x-api-key", "x-goog-api-key"}
MALFORMED = AttributeError, LookupError, TypeError, ValueError, RecursionError  # from JSON of the wrong shape

# The jitter keeps workers that were refused together from coming back together.
_BACKOFF = tenacity.wait_exponential(FIRST_BACKOFF_SECONDS, MAX_WAIT_SECONDS) + tenacity.wait_random(0, 1)


@dataclass
class Response:
    status: int
    body: bytes
    headers: dict[str, str] = field(default_factory=lambda: {"content-type": "application/json"})
    reply: Reply | None = None
    failure: Failure | None = None
    said: str = ""  # about the failure
    delay: float | None = None  # that the provider asks for
    has_connected: bool = True

    @property
    def may_pass(self) -> bool:
        return self.failure in (Failure.PASSING, Failure.RATE_LIMITED)

    @property
    def blames_provider(self) -> bool:
        """Or the account there, as opposed to what the call holds."""
        return self.may_pass or self.failure is Failure.MISCONFIGURED


def refusal(status: int, message: str) -> Response:
    """In a shape that all three CLIs read."""
    error = {"type": "invalid_request_error" if status < 500 else "api_error", "code": status, "message": message}
    return Response(status, json.dumps({"type": "error", "error": error}).encode(), said=message)


class Provider:
    """`give_back` is told of the seconds that failed attempts cost."""

    def __init__(self, model: Model, protocol: Protocol, give_back: Callable[[float], None]) -> None:
        self._model, self._protocol, self._give_back = model, protocol, give_back
        self._client = httpx.Client(timeout=model.call_seconds)
        self._closed = threading.Event()

    def close(self) -> None:
        self._closed.set()
        self._client.close()

    def send(self, request: Request) -> Response:
        """Gives the last response. A reply is read to its end first, so that one which breaks off is tried again."""
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_result(lambda it: it.may_pass and (it.delay or 0) <= MAX_WAIT_SECONDS),
            stop=tenacity.stop_after_attempt(self._model.attempts) | tenacity.stop_when_event_set(self._closed),
            wait=_wait,
            sleep=self._sleep,
            retry_error_callback=_last_response,
        )
        return retrying(self._attempt, request)

    def _sleep(self, seconds: float) -> None:
        self._give_back(seconds)
        self._closed.wait(seconds)

    def _attempt(self, request: Request) -> Response:
        started = time.monotonic()
        try:
            response = self._read(self._post(request))
        except (httpx.RequestError, RuntimeError) as error:  # the second, once the client is closed
            response = refusal(502, f"{type(error).__name__}: {error}")
            response.failure = Failure.PASSING
            response.has_connected = not isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError)
        if response.may_pass:
            self._give_back(time.monotonic() - started)
        return response

    def _post(self, request: Request) -> httpx.Response:
        base, asked = httpx.URL(self._model.base_url), httpx.URL(request.path)
        url = base.copy_with(path=base.path.rstrip("/") + asked.path).copy_merge_params(asked.params)
        headers = {name: it for name, it in request.headers.items() if name not in _NOT_PASSED_ON | _CREDENTIALS}
        return self._client.post(url, headers=headers | self._model.headers, content=json.dumps(request.body))

    def _read(self, got: httpx.Response) -> Response:
        headers = {name: it for name, it in got.headers.items() if name not in _NOT_PASSED_ON}
        complaint = got.text
        if got.is_success:
            try:
                reply = self._protocol.read(got.content)
            except MALFORMED:
                reply = Reply()
            if reply.is_whole and not reply.error:
                return Response(got.status_code, got.content, headers, reply)
            # Not the whole body, where the model's own words would be taken for the provider's.
            complaint = json.dumps(reply.error) if reply.error else "the reply broke off, or is in another protocol"
        return Response(
            got.status_code,
            self._model.without_key(got.text).encode(),
            headers,
            failure=classify(got.status_code, complaint),
            said=f"status {got.status_code}: {' '.join(self._model.without_key(complaint).split())[:MAX_ERROR_SHOWN]}",
            delay=retry_delay(got.headers, complaint),
        )


def _last_response(state: tenacity.RetryCallState) -> Response:
    assert state.outcome
    response: Response = state.outcome.result()
    return response


def _wait(state: tenacity.RetryCallState) -> float:
    delay = _last_response(state).delay
    return _BACKOFF(state) if delay is None else delay
