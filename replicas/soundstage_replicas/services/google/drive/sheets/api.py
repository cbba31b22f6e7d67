"""The table of Sheets' methods, and what they share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pydantic import model_validator

from soundstage_replicas.plugin import Json, Router
from soundstage_replicas.services.google.common.errors import bad_field
from soundstage_replicas.services.google.common.field_masks import camel
from soundstage_replicas.services.google.common.messages import Message
from soundstage_replicas.services.google.common.resources import Resource
from soundstage_replicas.services.google.drive.files import for_editors as files
from soundstage_replicas.services.google.drive.kinds import SPREADSHEET
from soundstage_replicas.services.google.drive.schema import Call
from soundstage_replicas.services.google.drive.sheets.entering import settle
from soundstage_replicas.services.google.drive.sheets.shapes import TYPES
from soundstage_replicas.services.google.drive.sheets.workbook import Workbook

ROUTER = Router()
route = ROUTER.route

_OF_EVERY_METHOD = (
    "$.xgafv accessToken alt callback fields key oauthToken prettyPrint quotaUser uploadProtocol uploadType"
)


class Body(Message):
    types = TYPES


class Args(Resource):
    """The parameters of a method's path and query."""

    spreadsheet_id: str

    @model_validator(mode="before")
    @classmethod
    def _known(cls, given: Json) -> Any:
        known = {*_OF_EVERY_METHOD.split(), *(it.alias for it in cls.model_fields.values())}
        for name in (it[:100] for it in given if camel(it) not in known):
            raise bad_field(
                "",
                f'Invalid JSON payload received. Unknown name "{name}": Cannot bind query parameter. '
                f"Field '{name}' could not be found in request message.",
            )
        return {camel(name): it for name, it in given.items()}


def opened(call: Call, file_id: str, *, to_write: bool = False) -> Workbook:
    file = files.open_file(call, file_id, SPREADSHEET, to_write=to_write)
    return Workbook(call.db, file, call.now, call.ids, files.own_addresses(call), is_owner=files.is_owner(call, file))


@contextmanager
def editing(call: Call, file_id: str) -> Iterator[Workbook]:
    """Afterwards its formulas are recalculated, and its file is stamped if anything was written."""
    book = opened(call, file_id, to_write=True)
    before = len(call.db.statements)
    yield book
    settle(book)
    if len(call.db.statements) > before:
        book.file = files.touch(call, book.file)
