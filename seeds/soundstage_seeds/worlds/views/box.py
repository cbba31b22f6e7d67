"""A firm's Box account."""

import hashlib

from soundstage_seeds.worlds.model.drive import File, Folder
from soundstage_seeds.worlds.model.firm import Firm
from soundstage_seeds.worlds.views.rows import Row, Tables

_MEDIA_TYPES = {"md": "text/markdown", "csv": "text/csv"}


def view(firm: Firm) -> tuple[str, Tables]:
    tables = Tables()
    for person in sorted(firm.people, key=lambda it: (it.joined, it.box_id)):
        tables.add(
            "box_users",
            id=person.box_id,
            name=person.name,
            login=person.email,
            job_title=person.title,
            timezone=person.zone.key,
            role="coadmin" if person is firm.me else "user" if person.manager else "admin",
            status="inactive" if person.left else "active",
            created_at=person.joined,
            modified_at=person.left or person.joined,
        )
    tables.add("box_folders", id="0", name="All Files")
    for folder in sorted(firm.drive.folders.values(), key=lambda it: (it.created, str(it))):
        _add_folder(tables, folder, firm)
    for file in sorted(firm.drive.files, key=lambda it: it.versions[0].at):
        _add_file(tables, file, firm)
    return firm.me.box_id, tables


def _add_folder(tables: Tables, folder: Folder, firm: Firm) -> None:
    owner = folder.owner.box_id
    tables.add(
        "box_folders",
        id=folder.id,
        name=folder.name,
        parent_id=folder.parent.id if folder.parent else "0",
        **dict.fromkeys(("created_by_id", "modified_by_id", "owned_by_id"), owner),
        **dict.fromkeys(("etag", "sequence_id"), "0"),
        **dict.fromkeys(("created_at", "modified_at", "content_created_at", "content_modified_at"), folder.created),
    )
    for person, role in sorted(folder.roles.items(), key=lambda it: it[0].box_id):
        tables.add(
            "box_collaborations",
            id=firm.chance.digits(11),
            item_type="folder",
            item_id=folder.id,
            user_id=person.box_id,
            role=role,
            created_by_id=owner,
            **dict.fromkeys(("created_at", "modified_at", "acknowledged_at"), max(folder.created, person.joined)),
        )


def _add_file(tables: Tables, file: File, firm: Firm) -> None:
    first, last, extension = file.versions[0], file.versions[-1], file.name.rpartition(".")[2]
    shown: Row = {}
    for number, version in enumerate(file.versions, start=1):
        text = firm.tracker.with_keys(version.text)
        shown = {
            "name": file.name,
            "size": len(text.encode()),
            "sha_1": hashlib.sha1(text.encode(), usedforsecurity=False).hexdigest(),
            "uploader_display_name": version.author.name,
            "modified_by_id": version.author.box_id,
            "modified_at": version.at,
        }
        tables.add(
            "box_file_versions", id=version.id, file_id=file.id, version_number=number, created_at=version.at, **shown
        )
        media_type = _MEDIA_TYPES.get(extension, "text/plain")
        tables.add(
            "box_file_contents", id=version.id, version_id=version.id, content={"text": text}, content_type=media_type
        )
    tables.add(
        "box_files",
        id=file.id,
        parent_id=file.folder.id,
        created_by_id=first.author.box_id,
        owned_by_id=file.folder.owner.box_id,
        file_version_id=last.id,
        version_number=str(len(file.versions)),
        extension=extension,
        tags=file.tags,
        comment_count=len(file.comments),
        created_at=first.at,
        content_created_at=first.at,
        content_modified_at=last.at,
        **dict.fromkeys(("etag", "sequence_id"), str(len(file.versions) - 1)),
        **shown,
    )
    for comment in file.comments:
        made = {"created_by_id": comment.author.box_id, "created_at": comment.at, "modified_at": comment.at}
        tables.add("box_comments", id=comment.id, message=comment.text, file_id=file.id, item_id=file.id, **made)
