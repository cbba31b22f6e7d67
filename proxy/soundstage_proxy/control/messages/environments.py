"""Messages about environments, their forks and their clocks."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from soundstage_proxy.control.messages.common import Arguments, Message, StepNumber
from soundstage_replicas.runtime.faults import MAX_RULES, Fault
from soundstage_replicas.store.values import Moment
from soundstage_replicas.wire.http import Json

DEFAULT_TTL_SECONDS = 1800
MAX_TTL_SECONDS = 10 * 365 * 86400
Ttl = Annotated[int, Field(gt=0, le=MAX_TTL_SECONDS)]
Renew = Annotated[bool | None, Field(description="Count its lifetime from its last use. True without ttlSeconds.")]


class InitEnv(Arguments):
    templates: list[str] | None = None
    template_id: str | None = None
    template_service: str | None = None
    template_name: str | None = None
    template_schema: str | None = None
    test_id: str | None = None
    task: Json | None = Field(None, description="The content of a task file.")
    impersonate_user_id: str | None = None
    impersonate_email: str | None = None
    ttl_seconds: Ttl | None = None
    renew: Renew = None
    seed: int = Field(0, ge=0, lt=2**63)
    now: Literal["wall"] | Moment | None = None
    strict_auth: bool = False
    faults: list[Fault] = Field([], max_length=MAX_RULES, description="They come after those of the task.")
    rate_limits: bool = Field(False, description="Apply the vendors' documented rate limits.")
    gateway: bool = Field(False, description="Make the server's gateway lead to this environment.")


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
    starts_at: datetime
    now: datetime
    data_folder: str | None = Field(None, description="The server's. A sandbox on its machine must hide it.")
    proxy_url: str
    ca_certificate: str
    allowed_hosts: list[str]
    briefing: str = Field(description="For the agent: who it is, the time, and the services.")
    addresses: list[str] = Field(description="Each service with its base URL, as the briefing has it.")
    prompt: str | None
    solution: str | None = Field(description="The task's, as a shell command.")


class ForkEnv(EnvRef):
    at_step: StepNumber | None = Field(None, description="The last step to keep; 0 is the start. The default is all.")
    run_id: str | None = Field(None, description="A run of that environment, to be carried on in the fork.")
    ttl_seconds: Ttl | None = None
    renew: Renew = None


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


class Token(Message):
    token: str
    user_id: str


class AdvanceClock(EnvRef):
    by: str | float | None = Field(None, description="Seconds, or a duration such as `10m`.")
    to: Moment | None = None


class Clock(Message):
    now: datetime
