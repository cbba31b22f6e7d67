"""What an export gives its sidecar: a task, a seed and the templates. Exports are kept, so this format only grows."""

import io
import zipfile
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from soundstage.client.connection import Connection
from soundstage.client.tasks import Task
from soundstage_replicas.errors import BadInput
from soundstage_replicas.runs.run_archive import contents_named_in
from soundstage_replicas.store.contents import Contents
from soundstage_replicas.store.records import CarriedRecord
from soundstage_replicas.tasks.suites import named_task
from soundstage_replicas.wire.http import Json

PACKAGE_FILE = "episode.json"  # not task.json, which would pass for a task of any folder around it


class Package(BaseModel):
    name: str
    document: Json  # each of its templates is SERVICE@DIGEST, and has an archive of that name
    seed: int
    folder: str | None  # where its check is, within the package. None, as in the store, marks a task of Agent-Diff's
    prompt: str | None  # as instruction.md has it, unless that leaves it to the sidecar
    allow: list[str]

    @classmethod
    def read(cls, root: Path) -> Self:
        return cls.model_validate_json((root / PACKAGE_FILE).read_bytes())

    def install(self, stage: Connection, root: Path) -> Task:
        """Store the task and its templates in an embedded server's data folder."""
        server = stage._own_server()
        store = server.platform.store
        for name in self.document["templates"]:
            service, _, digest = name.partition("@")
            with zipfile.ZipFile(root / archive_name(name)) as archive:
                for member in archive.namelist():
                    store.contents.put(archive.read(member))
            server.wait(store.records.put(CarriedRecord(id=name, service=service, digest=digest, description="")))
        record = named_task(self.name, "harbor", self.document, None if self.folder is None else root / self.folder)
        server.wait(store.records.put(record))
        return stage.task(record.id)

    def check_prompt(self, prompt: str) -> None:
        """The results of `given` are in it, and another release's replicas may give other ids."""
        if self.prompt not in (None, prompt):
            raise BadInput("this image gives the task another prompt than its export has; export it again")


def archive_name(template: str) -> str:
    return f"{template}.zip"


def template_archive(template: str, contents: Contents) -> bytes:
    """A stored seed and its files, byte for byte, since new ids follow from its hash."""
    digest, buffer = template.partition("@")[2], io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for member in digest, *sorted(contents_named_in(contents.get(digest), contents)):
            archive.writestr(zipfile.ZipInfo(member), contents.get(member), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
