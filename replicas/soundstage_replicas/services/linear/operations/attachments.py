"""Attachments: links from an issue to something elsewhere."""

from soundstage_replicas.plugin import Json, Row
from soundstage_replicas.services.linear.entities.resources import ATTACHMENT
from soundstage_replicas.services.linear.operations import api, rows
from soundstage_replicas.services.linear.operations.comments import create_comment
from soundstage_replicas.services.linear.operations.inputs import MAX_NAME, read_input
from soundstage_replicas.services.linear.schema import Call


@api.create(ATTACHMENT)
def create_attachment(call: Call, values: Json) -> Row:
    """An issue has one attachment for a URL, so a second one updates the first."""
    if body := values.pop("commentBody", None):
        create_comment(call, {"issueId": values["issueId"], "body": body})
    for existing in rows.live(call, ATTACHMENT.table, issueId=values["issueId"], url=values["url"]):
        return rows.edit(call, existing, **{key: value for key, value in values.items() if key != "id"})
    return rows.add(call, ATTACHMENT, values, creatorId=call.user_id, sourceType="api")


@api.mutation("attachmentLinkURL(issueId!,url!,title,id):AttachmentPayload!")
def link_url(call: Call, issue_id: str, url: str, title: str = "", id: str | None = None) -> Row:
    given = {"issueId": issue_id, "url": url, "title": title or url[:MAX_NAME], "id": id}
    return create_attachment(call, read_input(call, ATTACHMENT, given, creating=True))


@api.update(ATTACHMENT)
def update_attachment(call: Call, attachment: Row, values: Json) -> Row:
    return rows.edit(call, attachment, **values)


api.action(ATTACHMENT, "Delete", payload="DeletePayload")(rows.archive)
