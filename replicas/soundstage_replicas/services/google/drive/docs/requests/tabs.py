"""Adding, moving and deleting tabs."""

from itertools import count

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.google.common.errors import invalid_argument
from soundstage_replicas.services.google.drive.docs.model import MAX_TAB_DEPTH, MAX_TABS, Document, Tab, new_id
from soundstage_replicas.services.google.drive.docs.requests.editing import TYPES, Editing, Handler
from soundstage_replicas.services.google.drive.docs.resource import tab_properties

MAX_TITLE_CHARACTERS = 50


def add_document_tab(editing: Editing, request: Json) -> Json:
    given, document = request.get("tabProperties", {}), editing.document
    if given.get("tabId"):
        raise invalid_argument("Tab ID should not be specified in the properties when adding a tab.")
    if len(document.tabs) >= MAX_TABS:
        raise invalid_argument(f"A document can have at most {MAX_TABS} tabs.")
    titles = {it.title for it in document.tabs}
    default = next(title for number in count(len(titles) + 1) if (title := f"Tab {number}") not in titles)
    tab = Tab(new_id(editing.ids, "t."), icon=_icon(given))
    _rename(document, tab, given.get("title") or default)
    _place(editing, tab, given.get("parentTabId"), given.get("index"))
    return {"tabProperties": tab_properties(document, tab)}


def update_document_tab_properties(editing: Editing, request: Json) -> None:
    given, named = (
        request.get("tabProperties", {}),
        {it[0] for it in TYPES.mask("TabProperties", request.get("fields"))},
    )
    tab = _tab_with_id(editing, given)
    if "title" in named:
        _rename(editing.document, tab, given.get("title", ""))
    if "iconEmoji" in named:
        tab.icon = _icon(given)
    parent_id = (given.get("parentTabId") or None) if "parentTabId" in named else tab.parent_id
    index = given.get("index") if "index" in named else None
    if parent_id != tab.parent_id or index is not None:
        _place(editing, tab, parent_id, index)
        tab.is_moved = True


def delete_tab(editing: Editing, request: Json) -> None:
    tab, document = _tab_with_id(editing, request), editing.document
    gone = {tab.id, *(it.id for it, _ in document.walk(tab.id))}
    if len(gone) == len(document.tabs):
        raise invalid_argument("Cannot delete the only tab of a document.")
    document.tabs = [it for it in document.tabs if it.id not in gone]


def _tab_with_id(editing: Editing, given: Json) -> Tab:
    if not given.get("tabId"):
        raise invalid_argument("A tab ID must be specified.")
    return editing.tab(given["tabId"])


def _rename(document: Document, tab: Tab, title: str) -> None:
    if not 0 < len(title) <= MAX_TITLE_CHARACTERS:
        raise invalid_argument(f"The tab title cannot be empty, or longer than {MAX_TITLE_CHARACTERS} characters.")
    if any(it.title == title and it is not tab for it in document.tabs):
        raise invalid_argument("Tab title must be unique")
    tab.title = title


def _icon(given: Json) -> str | None:
    if not (icon := given.get("iconEmoji")):
        return None
    from emoji_data_python import emoji_data  # type: ignore[import-untyped]  # slow to import

    known = (it for emoji in emoji_data for it in (emoji, *emoji.skin_variations.values()))
    if icon.replace("\ufe0f", "") not in {it.char.replace("\ufe0f", "") for it in known}:
        raise invalid_argument("The icon must be a single emoji.")
    return str(icon)


def _place(editing: Editing, tab: Tab, parent_id: str | None, index: int | None) -> None:
    document = editing.document
    parent_id = editing.tab(parent_id).id if parent_id else None
    if parent_id in (tab.id, *(it.id for it, _ in document.walk(tab.id))):
        raise invalid_argument("A tab cannot be moved into itself or one of its child tabs.")
    others = [it for it in document.tabs if it is not tab]
    siblings = [number for number, it in enumerate(others) if it.parent_id == parent_id]
    if index is not None and not 0 <= index <= len(siblings):
        raise invalid_argument(f"The tab index must be between 0 and {len(siblings)}.")
    others.insert([*siblings, len(others)][-1 if index is None else index], tab)
    tab.parent_id, document.tabs = parent_id, others
    if any(depth >= MAX_TAB_DEPTH for _, depth in document.walk()):
        raise invalid_argument(f"Tabs can be nested at most {MAX_TAB_DEPTH} levels deep.")


HANDLERS: dict[str, Handler] = {
    "addDocumentTab": add_document_tab,
    "updateDocumentTabProperties": update_document_tab_properties,
    "deleteTab": delete_tab,
}
