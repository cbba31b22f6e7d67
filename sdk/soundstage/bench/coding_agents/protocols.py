"""What we read of the three providers' requests and replies."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

Json = dict[str, Any]


@dataclass(frozen=True)
class Request:
    path: str  # with its query
    headers: Mapping[str, str]  # by lower-case name
    body: Json


class ToolCall(NamedTuple):
    id: str | None  # Gemini may give none
    name: str
    arguments: str


class ToolResult(NamedTuple):
    id: str | None
    text: str
    name: str | None = None  # of the tool, where the id may be one that the CLI made up


@dataclass
class Reply:
    text: str = ""
    calls: list[ToolCall] = field(default_factory=list)
    input_tokens: int = 0  # those from a cache too
    output_tokens: int = 0  # those of its reasoning too
    is_whole: bool = False
    error: Any = None  # once a stream has begun with the status 200, a failure comes as an event


class Protocol(ABC):
    paths: ClassVar[re.Pattern[str]]  # of the calls that ask a model for a reply
    _web_tools: ClassVar[re.Pattern[str]]

    def read(self, body: bytes) -> Reply:
        """Of server-sent events, or of one JSON document."""
        lines = [body] if body.lstrip().startswith(b"{") else re.findall(rb"(?m)^data: ?(\{.*)$", body)
        events = list(map(json.loads, lines))
        reply = self._assemble(events)
        reply.error = reply.error or next((it for it in events if it.get("error") or it.get("type") == "error"), None)
        return reply

    def web_tool(self, request: Request) -> str | None:
        """One that has the provider reach the internet, which the seal could not stop."""
        return next(filter(self._web_tools.match, self._kinds_of_tools(request.body)), None)

    def model(self, request: Request) -> str:
        return str(request.body.get("model"))

    @abstractmethod
    def is_main(self, request: Request) -> bool:
        """Whether it is a turn of the conversation, as opposed to a sub-agent's call or a helper's."""

    @abstractmethod
    def results(self, request: Request) -> Iterator[ToolResult]:
        """At least those that answer the last reply."""

    @abstractmethod
    def _assemble(self, events: list[Json]) -> Reply: ...

    @abstractmethod
    def _kinds_of_tools(self, body: Json) -> Iterator[str]: ...


class Anthropic(Protocol):
    """The Messages API."""

    paths = re.compile(r"/v1/messages(\?beta=true)?")
    _web_tools = re.compile(r"web_search|web_fetch|mcp_")

    def is_main(self, request: Request) -> bool:
        return bool(request.body.get("tools")) and "x-claude-code-agent-id" not in request.headers

    def results(self, request: Request) -> Iterator[ToolResult]:
        for message in request.body["messages"]:
            for block in message["content"] if isinstance(message["content"], list) else ():
                if block["type"] == "tool_result":
                    yield ToolResult(block["tool_use_id"], _as_text(block.get("content", "")))

    def _assemble(self, events: list[Json]) -> Reply:
        reply, usage, blocks = Reply(), dict[str, Any](), dict[int, Json]()
        for event in events:
            message, delta = event.get("message", event), event.get("delta", {})
            usage |= {name: it for name, it in (message.get("usage") or {}).items() if it}  # each count is a total
            reply.is_whole |= bool(message.get("stop_reason") or delta.get("stop_reason"))
            blocks |= enumerate(message.get("content") or ())
            if "content_block" in event:
                blocks[event["index"]] = event["content_block"]
            for name in {"text", "partial_json"} & delta.keys():
                blocks[event["index"]][name] = blocks[event["index"]].get(name, "") + delta[name]
        for block in blocks.values():
            reply.text += block.get("text", "")
            if block["type"] == "tool_use":
                arguments = block.get("partial_json") or _as_json(block["input"])
                reply.calls.append(ToolCall(block["id"], block["name"], arguments))
        inputs = "input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"
        reply.input_tokens, reply.output_tokens = _sum(usage, *inputs), _sum(usage, "output_tokens")
        return reply

    def _kinds_of_tools(self, body: Json) -> Iterator[str]:
        yield from (it.get("type") or "" for it in body.get("tools") or ())
        yield from body.keys() & {"mcp_servers"}


class OpenAI(Protocol):
    """The Responses API."""

    paths = re.compile(r"/responses")
    _web_tools = re.compile(r"web_search|mcp$|shell$|code_interpreter")

    def is_main(self, request: Request) -> bool:
        return "x-openai-subagent" not in request.headers

    def results(self, request: Request) -> Iterator[ToolResult]:
        for item in self._items(request.body):
            if item.get("type", "").endswith("_output"):
                yield ToolResult(item.get("call_id"), _as_text(item.get("output", item.get("tools"))))

    def _assemble(self, events: list[Json]) -> Reply:
        response = next((it["response"] for it in reversed(events) if "response" in it), events[0] if events else {})
        items = [it["item"] for it in events if it.get("type") == "response.output_item.done"]
        usage = response.get("usage") or {}
        return Reply(
            "\n\n".join(_as_text(it["content"]) for it in items if it["type"] == "message"),
            [self._call(it) for it in items if it.get("call_id") and it["type"].endswith("_call")],
            _sum(usage, "input_tokens"),
            _sum(usage, "output_tokens"),
            any(it.get("type") in ("response.completed", "response.incomplete") for it in events)
            or response.get("status") in ("completed", "incomplete"),
            response.get("error"),
        )

    def _call(self, item: Json) -> ToolCall:
        """A custom tool takes plain text, which chat messages have no place for but an argument."""
        arguments = item.get("arguments", {"input": item.get("input")})
        name = item.get("name") or item["type"].removesuffix("_call")
        return ToolCall(item["call_id"], name, arguments if isinstance(arguments, str) else _as_json(arguments))

    def _kinds_of_tools(self, body: Json) -> Iterator[str]:
        for holder in body, *self._items(body):
            for tool in holder.get("tools") or ():
                yield tool.get("type") or ""
                yield from self._kinds_of_tools(tool)  # a namespace holds more

    def _items(self, body: Json) -> list[Json]:
        return items if isinstance(items := body.get("input"), list) else []


class Google(Protocol):
    """The Gemini API."""

    paths = re.compile(r"/v1\w*/models/((?:[\w-]+/)*\w[\w.-]*):(?:streamGenerateContent\?alt=sse|generateContent)")
    _web_tools = re.compile(r"(?i)google_?(search|maps)|url_?context|mcp_?servers")

    def model(self, request: Request) -> str:
        return self.paths.sub(r"\1", request.path)

    def is_main(self, request: Request) -> bool:
        tools = request.body.get("tools") or ()
        names = [it["name"] for tool in tools for it in tool.get("functionDeclarations", ())]
        return bool(names) and "complete_task" not in names  # which is how a sub-agent ends

    def results(self, request: Request) -> Iterator[ToolResult]:
        for content in reversed(request.body["contents"]):
            if content.get("role") == "model":
                return
            for result in (it["functionResponse"] for it in content["parts"] if "functionResponse" in it):
                response = result["response"]
                yield ToolResult(result.get("id"), _as_text(response.get("output", response)), result["name"])

    def _assemble(self, events: list[Json]) -> Reply:
        reply, usage = Reply(), dict[str, Any]()
        for event in events:
            usage |= event.get("usageMetadata", {})
            candidate = (event.get("candidates") or [{}])[0]
            reply.is_whole |= "finishReason" in candidate or "blockReason" in event.get("promptFeedback", {})
            for part in candidate.get("content", {}).get("parts", ()):
                reply.text += "" if part.get("thought") else part.get("text", "")
                if call := part.get("functionCall"):
                    reply.calls.append(ToolCall(call.get("id"), call["name"], _as_json(call.get("args", {}))))
        reply.input_tokens = _sum(usage, "promptTokenCount")
        reply.output_tokens = _sum(usage, "candidatesTokenCount", "thoughtsTokenCount")
        return reply

    def _kinds_of_tools(self, body: Json) -> Iterator[str]:
        tools = body.get("tools") or ()
        for tool in [tools] if isinstance(tools, dict) else tools:
            yield from tool


def _as_text(content: Any) -> str:
    """A picture or the like shows as its type."""
    if isinstance(content, list):
        return "\n".join(it.get("text", it.get("refusal", f"[{it.get('type')}]")) for it in content)
    return content if isinstance(content, str) else _as_json(content)


def _as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _sum(usage: Json, *names: str) -> int:
    return sum(usage.get(name) or 0 for name in names)
