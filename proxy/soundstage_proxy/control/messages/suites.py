"""Messages about suites and their tasks."""

from datetime import datetime
from typing import Any, Literal

from pydantic import ConfigDict, Field, computed_field
from pydantic.json_schema import SkipJsonSchema

from soundstage_proxy.control.messages.common import Arguments, Message, Visibility
from soundstage_replicas.wire.http import Json


class TaskRef(Arguments):
    test_id: str = Field(description="The task's id or its name.")


class Stamped(Message):
    """Agent-Diff's Python types spell these times in snake case, and its TypeScript ones in camel case."""

    model_config = ConfigDict(alias_generator=None)

    created_at: datetime
    updated_at: datetime

    @computed_field(alias="createdAt")
    def created(self) -> datetime:
        return self.created_at

    @computed_field(alias="updatedAt")
    def updated(self) -> datetime:
        return self.updated_at


class TaskInfo(Stamped):
    id: str
    name: str
    prompt: str
    type: str
    seed_template: str
    expected_output: Json
    task_name: str = Field(description="What `--task` takes.")
    services: list[str]
    document: Json = Field(description="The task as a task file.")
    folder: str | None = Field(description="Where its solution runs, on the server's machine.")


class TaskFile(Arguments):
    task: Any


class NewTask(Arguments):
    name: str
    prompt: str
    type: Literal["actionEval", "retriEval", "compositeEval"] = "actionEval"
    expected_output: Json | str
    environment_template: str | None = Field(None, description="A template's id or name.")
    impersonate_user_id: str | None = None


class NewSuite(Arguments):
    name: str
    description: str
    visibility: Visibility = "private"
    tests: list[NewTask] | None = None


class NewTasks(Arguments):
    suite_id: SkipJsonSchema[str] = ""  # from the path
    tests: list[NewTask]
    default_environment_template: str | None = None


class TaskList(Message):
    tests: list[TaskInfo]


class SuitesQuery(Arguments):
    name: str | None = Field(None, description="A part of the name.")
    id: str | None = None
    visibility: Visibility | None = None


class SuiteRef(Arguments):
    suite_id: str = Field(description="The suite's id or its name.")
    expand: str | None = Field(None, description="Has no effect: the tasks are always given in full.")


class SuiteInfo(Message):
    model_config = ConfigDict(alias_generator=None)  # as Agent-Diff has it

    id: str
    name: str
    suite_name: str = Field(description="What `bench` takes.")
    description: str
    visibility: Visibility


class SuiteList(Message):
    test_suites: list[SuiteInfo]


class SuiteDetail(SuiteInfo, Stamped):
    owner: str
    tests: list[TaskInfo]
