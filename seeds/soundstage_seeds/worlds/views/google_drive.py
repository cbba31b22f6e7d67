"""A firm's Google Drive."""

from datetime import date
from string import ascii_uppercase

from soundstage_seeds.worlds.model.firm import Firm
from soundstage_seeds.worlds.model.google_drive import MIME_PREFIX, Discussion, Item, Sheet
from soundstage_seeds.worlds.views.rows import Row, Tables


def view(firm: Firm) -> tuple[str, Tables]:
    tables = Tables()
    for person in sorted(firm.employees, key=lambda it: (it.joined, it.email)):
        tables.add(
            "drive_users", id=person.handle, email=person.email, display_name=person.name, time_zone=person.zone.key
        )
    groups = {it.email: it for it in firm.mail.lists.values()}
    for email, group in sorted(groups.items()):
        members = sorted(it.email for it in group.members if not it.left)
        tables.add("drive_groups", email=email, name=group.name, members=members)
    for item in sorted(firm.google_drive.items, key=lambda it: it.created):
        _add_file(tables, item)
        for grantee, role in sorted(item.roles.items()):
            kind = "group" if grantee in groups else _type_of(grantee)
            tables.add("drive_permissions", file_id=item.id, grantee=grantee, type=kind, role=role)
        for sheet in item.sheets:
            tables.add("drive_sheets", file_id=item.id, **_sheet(sheet))
        for discussion in sorted(item.discussions, key=lambda it: it.posts[0].at):
            _add_discussion(tables, item, discussion)
    return firm.me.handle, tables


def _add_file(tables: Tables, item: Item) -> None:
    is_shared = item.top.is_shared_drive
    tables.add(
        "drive_files",
        id=item.id,
        name=item.name,
        mime_type=MIME_PREFIX + item.kind,
        parent_id=item.parent and item.parent.id,
        owner_id=None if is_shared else item.owner.handle,
        drive_id=item.top.id if is_shared else None,
        is_trashed=item.is_trashed or None,
        created_at=item.created,
        modified_by=item.owner.handle,
        markdown=item.text,
    )


def _type_of(grantee: str) -> str:
    return "anyone" if grantee == "anyone" else "user" if "@" in grantee else "domain"


def _sheet(sheet: Sheet) -> Row:
    letters = dict(zip(sheet.headers, ascii_uppercase, strict=False))
    formats: Row = {f"{letters[name]}:{letters[name]}": {"numberFormat": it} for name, it in sheet.formats.items()}
    formats[f"A1:{letters[sheet.headers[-1]]}1"] = {"textFormat": {"bold": True}}
    values = [list(map(_typed, it)) for it in (sheet.headers, *sheet.rows)]
    hidden = sheet.is_hidden or None
    return {"title": sheet.title, "frozen_rows": 1, "is_hidden": hidden, "formats": formats, "values": values}


def _typed(value: object) -> object:
    if isinstance(value, date):
        return value.isoformat()
    return value if value is None or isinstance(value, int | float) else str(value)


def _add_discussion(tables: Tables, item: Item, discussion: Discussion) -> None:
    first, *replies = discussion.posts
    tables.add(
        "drive_comments",
        id=first.id,
        file_id=item.id,
        author_id=first.author.handle,
        content=first.text,
        quoted_text=discussion.quoted,
        is_resolved=discussion.is_resolved,
        created_at=first.at,
    )
    for reply in replies:
        tables.add(
            "drive_replies",
            id=reply.id,
            comment_id=first.id,
            author_id=reply.author.handle,
            content=reply.text,
            action="resolve" if discussion.is_resolved and reply is replies[-1] else None,
            created_at=reply.at,
        )
