"""A scripted model on loopback, which streams in Anthropic's, OpenAI's or Google's protocol, as its path asks.

A script is as for `model_server`. A reply is the assistant's text, a `Shell` command for the CLI's own shell tool, a
`Call`, or a `Raw` response. Each reply reports 100 tokens read, 30 of them from a cache, and 10 written.
"""

import itertools
import json
import ssl
from contextlib import suppress
from dataclasses import dataclass

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from mitmproxy import certs

from tests.support.model_server import Handler, Raw, Scripted

_NUMBERS = itertools.count(1)


@dataclass
class Shell:
    command: str
    remark: str = "I will run this."


@dataclass
class Call:
    """Of any other tool. Codex's may be in a namespace."""

    name: str
    arguments: dict
    namespace: str | None = None
    remark: str = "I will use this."


@dataclass
class Asked:
    path: str
    headers: dict
    body: dict


def failure(status, message, **more):
    error = {"code": status, "message": message, **more}
    return Raw(status, json.dumps({"type": "error", "error": error}), {"retry-after": "0"})


def stream(*events):
    names = (f"event: {it['type']}\n" if "type" in it else "" for it in events)
    text = "".join(
        f"{name}data: {json.dumps(it, ensure_ascii=False)}\n\n" for name, it in zip(names, events, strict=True)
    )
    return Raw(200, text, {"content-type": "text/event-stream"})


def _as_call(reply, shell, argument):
    return Call(shell, {argument: reply.command}) if isinstance(reply, Shell) else reply


def _anthropic(reply, asked):
    number, calls = next(_NUMBERS), not isinstance(reply, str)
    usage = {"input_tokens": 70, "cache_read_input_tokens": 30, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": asked.body["model"]}
    blocks = [({"type": "text", "text": ""}, {"type": "text_delta", "text": reply.remark if calls else reply})]
    if calls:
        tool = _as_call(reply, "Bash", "command")
        call = {"type": "tool_use", "id": f"toolu_{number}", "name": tool.name, "input": {}}
        blocks += [(call, {"type": "input_json_delta", "partial_json": json.dumps(tool.arguments)})]
    events = [{"type": "message_start", "message": {**message, "content": [], "usage": usage}}]
    for index, (block, delta) in enumerate(blocks):
        events += [
            {"type": "content_block_start", "index": index, "content_block": block},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    end = {"delta": {"stop_reason": "tool_use" if calls else "end_turn"}, "usage": {"output_tokens": 10}}
    return stream(*events, {"type": "message_delta", **end}, {"type": "message_stop"})


def _codex_call(reply, asked):
    """Its newer models get one tool, which runs JavaScript that calls the others."""
    tool = _as_call(reply, "exec_command", "cmd")
    arguments = json.dumps(tool.arguments)
    if isinstance(reply, Shell) and '"name": "exec"' in json.dumps(asked.body):
        return {
            "type": "custom_tool_call",
            "name": "exec",
            "input": f"text((await tools.exec_command({arguments})).output)",
        }
    return {"type": "function_call", "name": tool.name, "namespace": tool.namespace, "arguments": arguments}


def _openai(reply, asked):
    number, calls = next(_NUMBERS), not isinstance(reply, str)
    content = [{"type": "output_text", "text": reply.remark if calls else reply}]
    items = [{"type": "message", "id": f"msg_{number}", "role": "assistant", "content": content}]
    if calls:
        items += [{"id": f"fc_{number}", "call_id": f"call_{number}", **_codex_call(reply, asked)}]
    usage = {"input_tokens": 100, "input_tokens_details": {"cached_tokens": 30}, "output_tokens": 10}
    return stream(
        {"type": "response.created", "response": {"id": f"resp_{number}", "usage": None, "error": None}},
        *({"type": "response.output_item.done", "item": it} for it in items),
        {"type": "response.completed", "response": {"id": f"resp_{number}", "usage": {**usage, "total_tokens": 110}}},
    )


def _google(reply, asked):
    if not isinstance(reply, str):
        tool = _as_call(reply, "run_shell_command", "command")
        call = {"name": tool.name, "args": tool.arguments}
        first, last = {"text": reply.remark}, {"functionCall": call}
    else:
        first, last = {"text": reply[:1]}, {"text": reply[1:]}
    usage = {"promptTokenCount": 100, "cachedContentTokenCount": 30, "candidatesTokenCount": 6, "thoughtsTokenCount": 4}
    return stream(
        {"candidates": [{"content": {"role": "model", "parts": [first]}}], "usageMetadata": {"promptTokenCount": 100}},
        {
            "candidates": [{"content": {"role": "model", "parts": [last]}, "finishReason": "STOP"}],
            "usageMetadata": usage,
        },
    )


_PROTOCOLS = {"/v1/messages": _anthropic, "/v1/responses": _openai, ":streamGenerateContent": _google}


class _Handler(Handler):
    def do_CONNECT(self):
        """As a proxy, it answers for the providers' own hosts."""
        self.send_response(200)
        self.end_headers()
        with suppress(OSError), self.server.tls.wrap_socket(self.connection, server_side=True) as secure:
            _Handler(secure, self.client_address, self.server)

    def do_GET(self):
        """So that Codex does without a WebSocket."""
        self.protocol_version = "HTTP/1.1"
        self.send_error(426)

    def reply_to(self, headers, body):
        asked = Asked(self.path, headers, body)
        speak = next((it for end, it in _PROTOCOLS.items() if self.path.partition("?")[0].endswith(end)), None)
        reply = self.server.answer(asked, asked) if speak else failure(404, "No such route")
        return reply if isinstance(reply, Raw) else speak(reply, asked)


class _Provider(Scripted):
    def stand_in_for(self, hosts, folder):
        """Gives the variables that send calls for these hosts here, and trust its certificate, which is new."""
        key, root = certs.create_ca("Tests", "The providers' root", 2048)
        leaf = certs.dummy_cert(key, root, hosts[0], map(x509.DNSName, hosts))
        private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
        (folder / "leaf.pem").write_bytes(private + leaf.to_pem())
        (folder / "root.pem").write_bytes(root.public_bytes(Encoding.PEM))
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(folder / "leaf.pem")
        return {"HTTPS_PROXY": self.url, "SSL_CERT_FILE": str(folder / "root.pem")}


def provider(script):
    """Gives a server with `url` and the `requests` that it has had."""
    return _Provider(script, _Handler).running()
