"""The mail that tells someone of a file that has been shared with them."""

from contextlib import nullcontext

from soundstage_replicas.plugin import Json, Row
from soundstage_replicas.services.google.drive.files import links, tree
from soundstage_replicas.services.google.drive.files.people import me
from soundstage_replicas.services.google.drive.kinds import DOCUMENT, FOLDER, SPREADSHEET
from soundstage_replicas.services.google.drive.schema import Call

MAIL_SERVICE = "gmail"

_NOUNS = {DOCUMENT: "document", SPREADSHEET: "spreadsheet", FOLDER: "folder"}
_VERBS = {"reader": "view", "commenter": "comment on", "writer": "edit", "owner": "own"}


def tell_of_sharing(call: Call, file: Row, grant: Json, message: str | None, *, is_news: bool) -> None:
    """A `message` goes with a new role. To someone who has that role already, it is a deed of its own."""
    if message:
        with call.db.automatic() if is_news else nullcontext():
            call.db.insert("drive_notices", file_id=file["id"], grantee=grant["grantee"], message=message)
    user = me(call)
    if MAIL_SERVICE not in call.peers.services or grant["grantee"] == user["email"]:
        return
    noun = "shared drive" if tree.is_shared_drive(file) else _NOUNS.get(file["mime_type"], "item")
    name, sender = " ".join(file["name"].split())[:200], f"{user['display_name'] or user['email']} ({user['email']})"
    invitation = f"{sender} has invited you to {_VERBS.get(grant['role'], 'manage')} the following {noun}:"
    mail = {
        "to": [grant["grantee"]],
        "subject": f'{noun.capitalize()} shared with you: "{name}"',
        "body": "\n\n".join(filter(None, (invitation, message, f"{name}\n{links.view_link(file)}"))),
        "product": "drive",
    }
    call.follow_on(MAIL_SERVICE, "invitation", {"mails": [mail]}, user=user["email"])
