"""The scopes that Gmail's discovery document lists for each method, and what each method costs of the quota."""

from soundstage_replicas.services.google.common.scopes import PREFIX, Scopes
from soundstage_replicas.services.google.gmail.schema import Call

FULL, METADATA = "https://mail.google.com/", f"{PREFIX}gmail.metadata"
WIDEST = (
    FULL,
    *(PREFIX + it for it in ("gmail.settings.basic", "gmail.settings.sharing", "tasks")),
    *(PREFIX + it for it in ("contacts", "contacts.other.readonly", "directory.readonly")),
)

_READ = "messages messages.readonly modify readonly"
_READ_ONE = f"{_READ} addons.current.message.action addons.current.message.readonly"
_SETTINGS = "modify readonly settings.basic"
_FILTERS = "settings.basic settings.filters"

# Some methods, their quota units, and the scopes that will do. A star is the full one.
_TABLE = (
    ("getProfile", 1, "* compose metadata modify readonly"),
    ("watch", 100, "* metadata modify readonly"),
    ("stop", 50, "* metadata modify readonly"),
    ("drafts.create", 10, "* addons.current.action.compose compose drafts drafts.create modify"),
    ("drafts.delete", 10, "* compose drafts modify"),
    ("drafts.update", 15, "* compose drafts modify"),
    ("drafts.get drafts.list", 5, "* compose drafts drafts.readonly modify readonly"),
    ("drafts.send", 100, "* compose modify"),
    ("history.list", 2, f"* metadata {_READ}"),
    ("labels.create", 5, "* labels labels.create modify"),
    ("labels.delete labels.patch labels.update", 5, "* labels modify"),
    ("labels.get labels.list", 1, "* labels labels.readonly metadata modify readonly"),
    ("messages.batchDelete", 50, "* messages messages.delete"),
    ("messages.delete", 10, "* messages messages.delete"),
    ("threads.delete", 20, "* messages messages.delete"),
    ("messages.batchModify", 50, "* messages messages.delete messages.modify modify"),
    ("messages.modify", 5, "* messages messages.delete messages.modify modify"),
    ("threads.modify", 10, "* messages messages.delete messages.modify modify"),
    ("messages.get", 5, f"* metadata addons.current.message.metadata {_READ_ONE}"),
    ("threads.get", 10, f"* metadata addons.current.message.metadata {_READ_ONE}"),
    ("messages.attachments.get", 5, f"* {_READ_ONE}"),
    ("messages.import messages.insert", 25, "* insert modify"),
    ("messages.list", 5, f"* metadata {_READ}"),
    ("threads.list", 10, f"* metadata {_READ}"),
    ("messages.send", 100, "* addons.current.action.compose compose modify send send.self"),
    ("messages.trash messages.untrash", 5, "* messages messages.delete modify"),
    ("threads.trash threads.untrash", 10, "* messages messages.delete modify"),
    ("settings.getAutoForwarding settings.getVacation settings.sendAs.get settings.sendAs.list", 1, f"* {_SETTINGS}"),
    ("settings.forwardingAddresses.get settings.forwardingAddresses.list", 1, f"* {_SETTINGS}"),
    ("settings.updateVacation", 5, "settings.basic"),
    ("settings.filters.create settings.filters.delete", 5, _FILTERS),
    ("settings.filters.get settings.filters.list", 1, f"* modify readonly {_FILTERS} settings.filters.readonly"),
    ("settings.updateAutoForwarding settings.forwardingAddresses.delete settings.sendAs.delete", 5, "settings.sharing"),
    ("settings.forwardingAddresses.create settings.sendAs.create settings.sendAs.verify", 100, "settings.sharing"),
    ("settings.sendAs.patch settings.sendAs.update", 100, "settings.basic settings.sharing"),
)

UNITS = {name: units for names, units, _ in _TABLE for name in names.split()}
BY_METHOD = {
    name: tuple(sorted(FULL if it == "*" else f"{PREFIX}gmail.{it}" for it in scopes.split()))
    for names, _, scopes in _TABLE
    for name in names.split()
}
SCOPES = Scopes("gmail", BY_METHOD, FULL)


def is_only_metadata(call: Call) -> bool:
    """Gmail holds a token with this scope to it, unless it also has one that reads whole messages."""
    held = set(BY_METHOD.get(call.operation, ())).intersection(call.grant.scopes or ())
    return held == {METADATA} and not call.tolerates("Gmail gives no bodies and no search to the metadata scope")
