"""Messages about environments, their forks and their clocks."""

from datetime import datetime, timedelta
from typing import Annotated, Literal

from pydantic import Field

from soundstage_proxy.control.messages.common import Arguments, Message, StepNumber
from soundstage_proxy.control.messages.services import PluginFiles, ServiceInfo
from soundstage_replicas.runtime.faults import MAX_RULES, Fault
from soundstage_replicas.store.step import Fidelity
from soundstage_replicas.store.values import Moment
from soundstage_replicas.wire.http import Json
from soundstage_replicas.wire.oauth import ENCRYPTED_KEY, PASSPHRASE, PRIVATE_KEY

DEFAULT_TTL_SECONDS = 1800
MAX_TTL_SECONDS = 10 * 365 * 86400


class Lifetime(Arguments):
    ttl_seconds: Annotated[int, Field(gt=0, le=MAX_TTL_SECONDS)] | None = None
    renew: bool | None = Field(None, description="Count its lifetime from its last use. True without ttlSeconds.")

    @property
    def ttl(self) -> timedelta:
        return timedelta(seconds=self.ttl_seconds or DEFAULT_TTL_SECONDS)

    @property
    def renews(self) -> bool:
        return self.ttl_seconds is None if self.renew is None else self.renew


class InitEnv(Lifetime):
    templates: list[str] | None = None
    template_id: str | None = None
    template_service: str | None = None
    template_name: str | None = None
    template_schema: str | None = None
    test_id: str | None = None
    task: Json | None = Field(None, description="The content of a task file.")
    impersonate_user_id: str | None = None
    impersonate_email: str | None = None
    seed: int = Field(0, ge=0, lt=2**63)
    now: Literal["wall"] | Moment | None = None
    strict_auth: bool = False
    fidelity: Fidelity | None = Field(None, description="The default is the task's or a template's, or else strict.")
    impersonation: bool = Field(False, description="Let an OAuth grant name whom it acts as.")
    faults: list[Fault] = Field([], max_length=MAX_RULES, description="They come after those of the task.")
    rate_limits: bool = Field(False, description="Apply the vendors' documented rate limits.")
    hold_trigger: bool = Field(False, description="Leave the task's trigger to sendTrigger, for a bot.")
    gateway: bool = Field(False, description="Make the server's gateway lead to this environment.")

    @property
    def is_agent_diffs(self) -> bool:
        """Whether it names its template as that benchmark's SDKs do."""
        return not (self.templates or self.test_id or self.task)


class EnvRef(Arguments):
    env_id: str


class EnvInfo(Message):
    environment_id: str
    template_schema: str
    schema_name: str
    service: str
    environment_url: str
    expires_at: datetime
    templates: list[str]
    users: dict[str, str]
    token_variables: dict[str, str] = Field(description="Stand-ins for the variables in which clients look for tokens.")
    credential_files: dict[str, str] = Field(
        {},
        description=f"JSON to sign in with, by the variable that names its file. Put an RSA key for {PRIVATE_KEY}, "
        f"and one with the passphrase `{PASSPHRASE}` for {ENCRYPTED_KEY}.",
    )
    home_files: dict[str, str] = Field(
        {}, description="By path in a sandbox's own home, the variable of the file to sign in with that belongs there."
    )
    starts_at: datetime
    now: datetime
    data_folder: str | None = Field(None, description="The server's. A sandbox on its machine must hide it.")
    proxy_url: str
    ca_certificate: str
    allowed_hosts: list[str]
    briefing: str = Field(description="For the agent: who it is, the time, and the services.")
    services: list[ServiceInfo]
    tokens: dict[str, str] = Field(description="By service, one that acts as the environment's user.")
    authorizations: dict[str, str] = Field(description="By service, the Authorization header with that token.")
    fidelity: Fidelity
    impersonation: bool
    replicated_hosts: list[str] = Field(description="Of all the server's services. No client may dial one itself.")
    proxy_variables: list[str] = Field(description="Where some vendors' clients look for the proxy's URL.")
    plugins: list[PluginFiles]
    prompt: str | None
    solution: str | None = Field(description="The task's, as a shell command.")
    stubbed: list[str] = Field([], description="The hosts that the task's stubs answer for.")
    held_calls: int = Field(0, description="How many the task's trigger has, if they were left to sendTrigger.")


class ForkEnv(EnvRef, Lifetime):
    at_step: StepNumber | None = Field(None, description="The last step to keep; 0 is the start. The default is all.")
    run_id: str | None = Field(None, description="A run of that environment, to be carried on in the fork.")


class ForkInfo(EnvInfo):
    run_id: str | None = Field(description="The run that carries on the given one, with its steps so far and its spec.")


class EnvSummary(Message):
    environment_id: str
    templates: list[str]
    expires_at: datetime


class EnvList(Message):
    environments: list[EnvSummary]


class EnvDeleted(Message):
    environment_id: str
    status: str = "deleted"


class IssueToken(EnvRef):
    service: str
    user: str
    scopes: list[str] | None = Field(None, description="What it may do, in the vendor's names. The default is all.")


class Token(Message):
    token: str
    user_id: str


class AdvanceClock(EnvRef):
    by: str | float | None = Field(None, description="Seconds, or a duration such as `10m`.")
    to: Moment | None = None


class SendTrigger(EnvRef):
    index: int = Field(ge=0, description="Which of its calls, from 0.")
    run_id: str | None = Field(None, description="A run whose spec refers to the call's result.")
    delay: float = Field(0, ge=0, le=86400, description="Seconds by which the clock moves first.")


class Clock(Message):
    now: datetime
