"""A scripted model on loopback, which speaks the chat completions protocol.

A script is a list of replies, given in order with the last one repeating, or a function from a request's body to a
reply. A reply is the assistant's text, a whole message (such as `tool_call` makes), or a `Raw` response.
"""

import itertools
import json
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

USAGE = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110, "cost": 0.25}
_CALL_NUMBERS = itertools.count(1)  # frameworks match results to calls by id


@dataclass
class Raw:
    status: int
    body: str = ""
    headers: dict = field(default_factory=dict)
    delay: float = 0


@dataclass
class Asked:
    headers: dict
    body: dict
    time: float


def refusal(status, message, code=None, retry_after=None):
    headers = {} if retry_after is None else {"retry-after": str(retry_after)}
    return Raw(status, json.dumps({"error": {"message": message, "code": code}}), headers)


def tool_call(name, /, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    call = {"id": f"call_{next(_CALL_NUMBERS)}", "type": "function", "function": function}
    return {"content": None, "tool_calls": [call]}


def _completion(reply, model):
    message = {"role": "assistant", **({"content": reply} if isinstance(reply, str) else reply)}
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
    body = {"id": "chatcmpl-1", "object": "chat.completion", "created": 0, "model": model}
    return Raw(200, json.dumps({**body, "choices": [choice], "usage": USAGE}))


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        raw = self.reply_to({name.lower(): value for name, value in self.headers.items()}, body)
        time.sleep(raw.delay)
        headers = {"content-type": "application/json", "content-length": len(raw.body.encode()), **raw.headers}
        with suppress(ConnectionError):
            self.send_response(raw.status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(raw.body.encode())

    def reply_to(self, headers, body):
        if self.path != "/v1/chat/completions":
            return refusal(404, "No such route")
        reply = self.server.answer(Asked(headers, body, time.monotonic()), body)
        return reply if isinstance(reply, Raw) else _completion(reply, body["model"])

    def log_message(self, *arguments):
        pass


class Scripted(ThreadingHTTPServer):
    def __init__(self, script, handler, base_path=""):
        super().__init__(("127.0.0.1", 0), handler)
        self.script, self.requests = script, []
        self.url = f"http://127.0.0.1:{self.server_port}{base_path}"
        self._lock = threading.Lock()

    def answer(self, asked, for_the_script):
        with self._lock:
            self.requests.append(asked)
            if callable(self.script):
                return self.script(for_the_script)
            return self.script[min(len(self.requests), len(self.script)) - 1]

    @contextmanager
    def running(self):
        with self:
            threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
            try:
                yield self
            finally:
                self.shutdown()


def model_server(script):
    """Gives a server with `url`, the `requests` that it has had, and a `script` that can be replaced."""
    return Scripted(script, Handler, "/v1").running()


def stopping(content, finish_reason):
    return Raw(200, json.dumps({"choices": [{"message": {"content": content}, "finish_reason": finish_reason}]}))
