"""The table of Drive's methods, and what their arguments and replies have in common."""

from collections.abc import Callable, Collection, Mapping
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, Field

from soundstage_replicas.plugin import (
    Json,
    Malformed,
    Router,
    Row,
    decode_cursor,
    encode_cursor,
    format_time,
    parse_time,
)
from soundstage_replicas.services.google.common.errors import GoogleError
from soundstage_replicas.services.google.common.field_masks import paths_in
from soundstage_replicas.services.google.common.key_paging import page_after
from soundstage_replicas.services.google.common.resources import Resource
from soundstage_replicas.services.google.drive.files.access import APP_DATA, Access
from soundstage_replicas.services.google.drive.files.errors import forbidden, invalid_value
from soundstage_replicas.services.google.drive.schema import Call

ROUTER = Router()
route = ROUTER.route

Item = TypeVar("Item")

_SPACE = f" *(drive|{APP_DATA}|photos) *"


def stored_time(text: str) -> str:
    """An RFC 3339 time as a column holds it. Drive keeps milliseconds."""
    try:
        moment = parse_time(text)
        return format_time(moment.replace(microsecond=moment.microsecond // 1000 * 1000))
    except OverflowError:
        raise ValueError("out of range") from None


Time = Annotated[str, AfterValidator(stored_time)]


class Args(Resource):
    """The parameters of a method's path and query."""

    fields: str | None = None

    def wanted(self, usual: Collection[str], *below: str) -> Collection[str]:
        """The fields to give of the reply, or of what is `below` some of its own. A star stands for all."""
        if self.fields is None:
            return usual
        paths = paths_in(self.fields)
        for name in below:
            paths = [it[1:] or ("*",) for it in paths if it[0] in (name, "*")]
        return {it[0] for it in paths}

    def require_fields(self, call: Call) -> None:
        if self.fields is None and not call.tolerates(f"Google needs `fields` for {call.operation}"):
            raise GoogleError(
                400, "required", "The 'fields' parameter is required for this method.", parameter="fields"
            )


class Paged(Args):
    page_size: int | None = None
    page_token: str | None = None

    def size(self, usual: int, most: int) -> int:
        """Too large a one is cut down."""
        return usual if self.page_size is None else within(min(self.page_size, most), most, "pageSize")

    def position(self, kind: str) -> str | None:
        try:
            return decode_cursor(kind, self.page_token) if self.page_token else None
        except Malformed:
            raise invalid_value("pageToken") from None

    def page(
        self, kind: str, items: Mapping[str, Item], size: int, *, is_descending: bool = False
    ) -> tuple[list[Item], Json]:
        """Some of the `items`, which are given by sort key, and the nextPageToken if more follow."""
        page, last = page_after(items, self.position(kind), size, is_descending=is_descending)
        return page, {} if last is None else {"nextPageToken": encode_cursor(kind, last)}


class AllDrives(Args):
    supports_all_drives: bool = False
    supports_team_drives: bool = False

    @property
    def all_drives(self) -> bool:
        return self.supports_all_drives or self.supports_team_drives


class OnFile(AllDrives):
    file_id: str

    def open(self, access: Access) -> Row:
        return access.open(self.file_id, all_drives=self.all_drives)


class OnDrive(AllDrives):
    drive_id: str | None = None
    team_drive_id: str | None = None

    @property
    def drive(self) -> str | None:
        return self.drive_id or self.team_drive_id


class Scoped(OnDrive):
    """Where a list of files or of changes looks."""

    include_items_from_all_drives: bool = False
    include_team_drive_items: bool = False
    spaces: str = Field("drive", pattern=rf"^{_SPACE}(,{_SPACE})*$")

    @property
    def includes_drives(self) -> bool:
        return self.include_items_from_all_drives or self.include_team_drive_items

    @property
    def app_data_values(self) -> list[bool]:
        """Those that is_app_data may have."""
        return [it == APP_DATA for it in ("drive", APP_DATA) if it in self.spaces]

    def check_flags(self, call: Call, *, needs_drives: bool = False) -> None:
        objection = "Google lists what is in shared drives only with supportsAllDrives and includeItemsFromAllDrives"
        if (needs_drives or self.drive) and not self.includes_drives and not call.tolerates(objection):
            raise forbidden(
                "includeTeamDriveItemsRequired",
                "The includeItemsFromAllDrives parameter must be set to true when driveId is specified or corpora "
                "contains drive or allDrives.",
            )
        if self.includes_drives and not self.all_drives and not call.tolerates(objection):
            raise forbidden("supportsTeamDrivesRequired", "The supportsAllDrives parameter was not set to true.")


def within(number: int, most: int, parameter: str) -> int:
    if not 1 <= number <= most:
        message = f"Invalid value '{number}'. Values must be within the range: [1, {most}]"
        raise GoogleError(400, "invalidParameter", message, parameter=parameter)
    return number


def without_nulls(**fields: Any) -> Json:
    return {name: value for name, value in fields.items() if value is not None}


def picked(wanted: Collection[str], fields: Mapping[str, Any | Callable[[], Any]]) -> Json:
    """Those that are `wanted` and not null. One that is costly is given as a function."""
    chosen = fields if "*" in wanted else {name: it for name, it in fields.items() if name in wanted}
    return without_nulls(**{name: it() if callable(it) else it for name, it in chosen.items()})
