"""The operations on tickets."""

from string import digits
from typing import Literal

from pydantic import BaseModel, Field

from soundstage_helpdesk.errors import HelpdeskError
from soundstage_helpdesk.schema import Settings
from soundstage_replicas.plugin import Call, Json, Router, Row

ROUTER = Router()

Status = Literal["open", "closed"]


class Filter(BaseModel):
    status: Status = "open"


class OneTicket(BaseModel):
    ticket_id: str


class NewTicket(BaseModel):
    subject: str = Field(min_length=1, max_length=200)
    urgent: bool = False


class Changes(BaseModel):
    status: Status | None = None
    assignee_id: str | None = None


@ROUTER.route("staff.list", "GET staff")
def list_staff(call: Call[Settings]) -> Json:
    return {"staff": call.db.find("staff")}


@ROUTER.route("tickets.list", "GET tickets")
def list_tickets(call: Call[Settings], args: Filter) -> Json:
    return {"tickets": call.db.find("tickets", status=args.status)}


@ROUTER.route("tickets.create", "POST tickets")
def create_ticket(call: Call[Settings], body: NewTicket) -> Json:
    ticket = call.db.insert("tickets", id=f"T{call.ids.text(digits, 10)}", **body.model_dump(), updated_at=call.now)
    if body.urgent:
        _alert(call, ticket)
    return ticket


@ROUTER.route("tickets.update", "PATCH tickets/{ticket_id}")
def update_ticket(call: Call[Settings], args: OneTicket, body: Changes) -> Json:
    ticket = call.db.get("tickets", args.ticket_id)
    if ticket is None:
        raise HelpdeskError(404, "not_found", "There is no such ticket.")
    if body.assignee_id is not None and not call.db.get("staff", body.assignee_id):
        raise HelpdeskError(422, "invalid", "There is no such member of staff.")
    return call.db.update(ticket, **body.model_dump(exclude_none=True), updated_at=call.now)


def _alert(call: Call[Settings], ticket: Row) -> None:
    channel, author = call.settings.alerts_channel, call.db.get("staff", call.user_id)
    if channel and author:
        message = {"channel": channel, "text": f"Urgent ticket {ticket['id']}: {ticket['subject']}"}
        call.follow_on("slack", "chat.postMessage", message, user=author["email"])
