"""A receiver on loopback for what a vendor pushes to a registered address."""

import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ADDRESS = "https://hooks.acme.example/in"


@dataclass
class Push:
    headers: dict  # names in lower case
    body: str

    @property
    def json(self):
        return json.loads(self.body)


class _Keeper(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"])).decode()
        self.server.pushes.append(Push({name.lower(): value for name, value in self.headers.items()}, body))
        self.send_response(200)
        self.end_headers()

    def log_message(self, *arguments):
        pass


@contextmanager
def receiving(env, service):
    """Gives a function that returns what has reached ADDRESS since it was last called."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Keeper) as server:
        server.pushes = []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        env.add_receiver(service, f"http://127.0.0.1:{server.server_port}/", address=ADDRESS)

        def arrived():
            env.settle(quiet=0)
            pushes, server.pushes = server.pushes, []
            return pushes

        try:
            yield arrived
        finally:
            server.shutdown()
