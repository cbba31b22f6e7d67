"""How each CLI is started, and what it prints. The seal confines it, so its own sandbox and approvals are off."""

import json
from contextlib import suppress
from typing import ClassVar, Literal

from pydantic import BaseModel, Field

from soundstage.bench.coding_agents import protocols
from soundstage.bench.coding_agents.agent import CodingAgent, Report, Start
from soundstage.bench.coding_agents.endpoint import Endpoint
from soundstage.client import chat

# A CLI gets each reply whole, after any retries, so it must not give up waiting by itself.
PATIENCE_MILLISECONDS = 86_400_000


class _ClaudeResult(BaseModel):
    type: Literal["result"]
    result: str | None = None
    total_cost_usd: float | None = Field(None, ge=0, le=1e6)
    terminal_reason: str | None = None


class ClaudeCode(CodingAgent):
    program, package, protocol = "claude", "@anthropic-ai/claude-code", protocols.Anthropic()
    home_variable = "CLAUDE_CONFIG_DIR"
    base_url_variable, default_url = "ANTHROPIC_BASE_URL", "https://api.anthropic.com"
    key_headers: ClassVar = {
        "ANTHROPIC_API_KEY": ("x-api-key", "{}"),
        "ANTHROPIC_AUTH_TOKEN": ("authorization", "Bearer {}"),
    }
    _limits = "max_turns", "budget_exhausted", "blocking_limit", "prompt_too_long", "rapid_refill_breaker"

    def _start(self, endpoint: Endpoint) -> Start:
        arguments = [
            *("--print", "--output-format=stream-json", "--verbose"),
            *("--permission-mode=bypassPermissions", "--strict-mcp-config", "--setting-sources=user"),
            f"--append-system-prompt={endpoint.briefing}",
        ]
        off = (
            "NONESSENTIAL_TRAFFIC",
            "CLAUDE_MDS",
            "AUTO_MEMORY",
            "ADVISOR_TOOL",
            "CURRENT_DATE",
        )  # the date is the real one
        waits = "API_TIMEOUT_MS", "CLAUDE_STREAM_FIRST_BYTE_TIMEOUT_MS", "CLAUDE_STREAM_IDLE_TIMEOUT_MS"
        variables = {
            "ANTHROPIC_BASE_URL": endpoint.url,
            "ANTHROPIC_API_KEY": endpoint.key,
            "IS_SANDBOX": "1",  # or it refuses root that permission mode
            "CLAUDE_CODE_NO_MODEL_FALLBACK": "1",
            **{f"CLAUDE_CODE_DISABLE_{it}": "1" for it in off},
            **dict.fromkeys(waits, str(PATIENCE_MILLISECONDS)),
        }
        settings = {"permissions": {"deny": ["WebSearch", "WebFetch"]}}
        return Start(arguments, variables, {".claude/settings.json": json.dumps(settings)})

    def _read_report(self, printed: str) -> Report:
        for line in reversed(printed.split("\n")):
            with suppress(ValueError, RecursionError):
                said = _ClaudeResult.model_validate(json.loads(line))
                limit = said.terminal_reason if said.terminal_reason in self._limits else None
                return Report(said.result, said.total_cost_usd, limit)
        return Report()


_CODEX_SETTINGS = """\
model_provider = "soundstage"
developer_instructions = "{endpoint.briefing}"
approval_policy = "never"
sandbox_mode = "danger-full-access"
web_search = "disabled"
check_for_update_on_startup = false
allow_login_shell = false  # which would reset the PATH
include_environment_context = false  # which has the real date
analytics.enabled = false
feedback.enabled = false
skills.bundled.enabled = false
shell_environment_policy.ignore_default_excludes = true  # or the placeholder tokens are dropped

[features]
apps = false
plugins = false
image_generation = false

[model_providers.soundstage]
name = "Soundstage"
base_url = "{endpoint.url}"
env_key = "CODEX_API_KEY"
stream_idle_timeout_ms = {patience}
"""


class Codex(CodingAgent):
    program, package, protocol = "codex", "@openai/codex", protocols.OpenAI()
    home_variable = "CODEX_HOME"
    base_url_variable, default_url = "OPENAI_BASE_URL", chat.OPENAI_URL
    key_headers: ClassVar = dict.fromkeys(("CODEX_API_KEY", "OPENAI_API_KEY"), ("authorization", "Bearer {}"))

    @classmethod
    def _account_headers(cls) -> dict[str, str]:
        return chat.openai_credentials()[1]

    def _start(self, endpoint: Endpoint) -> Start:
        settings = _CODEX_SETTINGS.format(endpoint=endpoint, patience=PATIENCE_MILLISECONDS)
        arguments = ["exec", "--skip-git-repo-check"]
        return Start(arguments, {"CODEX_API_KEY": endpoint.key}, {".codex/config.toml": settings})

    def _read_report(self, printed: str) -> Report:
        return Report(printed.removesuffix("\n"))


_GEMINI_POLICY = """\
[[rule]]
toolName = ["google_web_search", "web_fetch"]
decision = "deny"
priority = 999
"""


class _GeminiResult(BaseModel):
    response: str


class GeminiCli(CodingAgent):
    program, package, protocol = "gemini", "@google/gemini-cli", protocols.Google()
    home_variable = "GEMINI_CLI_HOME"
    base_url_variable, default_url = "GOOGLE_GEMINI_BASE_URL", "https://generativelanguage.googleapis.com"
    key_headers: ClassVar = dict.fromkeys(("GEMINI_API_KEY", "GOOGLE_API_KEY"), ("x-goog-api-key", "{}"))

    def _start(self, endpoint: Endpoint) -> Start:
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "model": {"requestTimeoutMs": PATIENCE_MILLISECONDS},
            "advanced": {"ignoreLocalEnv": True},
        }
        return Start(
            ["--output-format=json", "--skip-trust", "--approval-mode=yolo"],
            {"GOOGLE_GEMINI_BASE_URL": endpoint.url, "GEMINI_API_KEY": endpoint.key},
            {
                ".gemini/settings.json": json.dumps(settings),
                ".gemini/GEMINI.md": endpoint.briefing,
                ".gemini/policies/web.toml": _GEMINI_POLICY,
            },
        )

    def _read_report(self, printed: str) -> Report:
        with suppress(ValueError, RecursionError):
            return Report(_GeminiResult.model_validate(json.loads(printed)).response)
        return Report()


PRESETS: dict[str, type[CodingAgent]] = {"claude-code": ClaudeCode, "codex": Codex, "gemini-cli": GeminiCli}
