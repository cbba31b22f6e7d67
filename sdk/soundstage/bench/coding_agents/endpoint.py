"""The HTTP server on loopback that a CLI takes for its provider."""

import json
import secrets
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from soundstage.bench.coding_agents.protocols import Protocol, Request
from soundstage.bench.coding_agents.provider import MALFORMED, Response, refusal
from soundstage.bench.coding_agents.supervisor import Supervisor
from soundstage.sandbox.relay import LOOPBACK
from soundstage_replicas.errors import BadInput

MAX_REQUEST_BYTES = 100_000_000
POLL_SECONDS = 0.02


class Endpoint(ThreadingHTTPServer):
    """The CLI is given stand-ins for the key, the briefing and the prompt, and they are replaced on the way out.

    A CLI would act on `/name`, `@path` or `$skill` in a prompt, and not all of them can be told not to.
    """

    def __init__(self, protocol: Protocol, supervisor: Supervisor, briefing: str, prompt: str) -> None:
        super().__init__((LOOPBACK, 0), _Handler)
        self.url = f"http://{LOOPBACK}:{self.server_port}"
        self.key = secrets.token_hex(16)  # the machine's other users can reach the port too
        self.briefing, self.prompt = (f"soundstage-{it}-{secrets.token_hex(8)}" for it in ("briefing", "prompt"))
        self._texts = {self.briefing: briefing, self.prompt: prompt}
        self._protocol, self._supervisor = protocol, supervisor

    @contextmanager
    def serving(self) -> Iterator[None]:
        threading.Thread(target=self.serve_forever, args=[POLL_SECONDS], name="soundstage-model", daemon=True).start()
        try:
            yield
        finally:
            self.shutdown()
            self.server_close()

    def answer(self, path: str, headers: dict[str, str], body: bytes) -> Response:
        if not self._protocol.paths.fullmatch(path):
            return refusal(404, "Soundstage passes on only the calls that ask a model for a reply")
        try:
            request = Request(path, headers, json.loads(self._with_texts(body)))
            if not self._supervisor.has_begun and self._protocol.is_main(request):
                self._check_opening(body)
            return self._supervisor.answer(request)
        except MALFORMED:
            return refusal(400, "Soundstage cannot read this request")

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)

    def _with_texts(self, body: bytes) -> bytes:
        for stand_in, text in self._texts.items():
            body = body.replace(stand_in.encode(), json.dumps(text)[1:-1].encode())
        return body

    def _check_opening(self, body: bytes) -> None:
        for name, stand_in in ("briefing", self.briefing), ("prompt", self.prompt):
            if stand_in.encode() not in body:
                self._supervisor.stop(BadInput(f"the CLI did not give its model the {name}; check the words after --"))


class _Handler(BaseHTTPRequestHandler):
    server: Endpoint

    def do_POST(self) -> None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        length = headers.get("content-length", "")
        if not any(self.server.key in it for it in headers.values()):
            self._send(refusal(401, "This is not the run's key"))
        elif not (length.isdecimal() and int(length) <= MAX_REQUEST_BYTES):
            self._send(refusal(413, f"A request needs a Content-Length of at most {MAX_REQUEST_BYTES:,}"))
        else:
            self._send(self.server.answer(self.path, headers, self.rfile.read(int(length))))

    def _send(self, response: Response) -> None:
        self.send_response_only(response.status)
        for name, value in {**response.headers, "content-length": len(response.body), "connection": "close"}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(response.body)

    def log_message(self, *arguments: Any, **options: Any) -> None:
        pass
