"""Small steps that the cross-service solutions share."""

from datetime import date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from .world import NOW, box, box_item, box_text, calendar, linear, slack, slack_search, slack_user

PACIFIC = ZoneInfo("America/Los_Angeles")
TODAY = datetime.fromisoformat(NOW).astimezone(PACIFIC).date()
OPEN = {"state": {"type": {"nin": ["completed", "canceled", "duplicate"]}}}

_ISSUE = "id identifier title description dueDate assignee { id name email } team { id } comments { nodes { body } }"


def day(month_and_day: str) -> date:
    """A day of this year, written like `March 6`."""
    return datetime.strptime(f"{month_and_day} {TODAY.year}", "%B %d %Y").date()


def spelt(when: date) -> str:
    return f"{when:%B} {when.day}"


def at(when: date, hour: int, minute: int = 0) -> datetime:
    return datetime(when.year, when.month, when.day, hour, minute, tzinfo=PACIFIC)


def said(query: str) -> Any:
    """The newest Slack message that matches."""
    return slack_search(query)[0]


def reply(message: Any, text: str) -> None:
    slack("chat.postMessage", channel=message["channel"]["id"], thread_ts=message["ts"], text=text)


def dm_channel(full_name: str) -> str:
    return str(slack("conversations.open", users=slack_user(full_name)["id"])["channel"]["id"])


def dm(full_name: str, text: str) -> None:
    slack("chat.postMessage", channel=dm_channel(full_name), text=text)


def last_dm(full_name: str) -> str:
    return str(slack("conversations.history", channel=dm_channel(full_name))["messages"][0]["text"])


def email(full_name: str) -> str:
    return str(slack_user(full_name)["profile"]["email"])


def issues(**where: Any) -> list[Any]:
    query = f"query($where: IssueFilter) {{ issues(filter: $where, first: 100) {{ nodes {{ {_ISSUE} }} }} }}"
    return list(linear(query, where=where)["issues"]["nodes"])


def titled(words: str) -> Any:
    (issue,) = issues(title={"containsIgnoreCase": words})
    return issue


def named(collection: str, start: str) -> str:
    """The id of the Linear team, user or label whose name starts so."""
    nodes = linear(f"{{ {collection}(first: 100) {{ nodes {{ id name }} }} }}")[collection]["nodes"]
    (found,) = (it["id"] for it in nodes if it["name"].startswith(start))
    return str(found)


def file_issue(team: str, title: str, **fields: Any) -> Any:
    query = "mutation($input: IssueCreateInput!) { issueCreate(input: $input) { issue { id identifier } } }"
    return linear(query, input={"teamId": named("teams", team), "title": title, **fields})["issueCreate"]["issue"]


def update_issue(issue: Any, **fields: Any) -> None:
    query = "mutation($id: String!, $input: IssueUpdateInput!) { issueUpdate(id: $id, input: $input) { success } }"
    linear(query, id=issue["id"], input=fields)


def comment_on_issue(issue: Any, body: str) -> None:
    query = "mutation($input: CommentCreateInput!) { commentCreate(input: $input) { success } }"
    linear(query, input={"issueId": issue["id"], "body": body})


def calendar_id(name: str) -> str:
    return str(next(it["id"] for it in calendar("GET", "users/me/calendarList")["items"] if it["summary"] == name))


def events(words: str, on: str = "primary", since: date = TODAY) -> list[Any]:
    """Soonest first."""
    window = {"timeMin": at(since, 0).isoformat(), "timeMax": at(since + timedelta(90), 0).isoformat()}
    found = calendar("GET", f"calendars/{on}/events", q=words, singleEvents="true", orderBy="startTime", **window)
    return list(found["items"])


def start_of(event: Any) -> datetime:
    return datetime.fromisoformat(event["start"]["dateTime"]).astimezone(PACIFIC)


def span(start: datetime, minutes: int) -> dict[str, Any]:
    end = start + timedelta(minutes=minutes)
    return {"start": {"dateTime": start.isoformat()}, "end": {"dateTime": end.isoformat()}}


def book(title: str, start: datetime, minutes: int, guests: list[str], on: str = "primary", **fields: Any) -> None:
    body = {"summary": title, **span(start, minutes), "attendees": [{"email": it} for it in guests], **fields}
    calendar("POST", f"calendars/{on}/events", body)


def mark_day(on: str, title: str, when: date) -> None:
    body = {"summary": title, "start": {"date": str(when)}, "end": {"date": str(when + timedelta(1))}}
    calendar("POST", f"calendars/{on}/events", body)


def read(path: str) -> str:
    return box_text(box_item(path)["id"])


def comment_on_file(file: Any, message: str) -> None:
    box("POST", "comments", {"item": {"type": "file", "id": file["id"]}, "message": message})


def copy_file(path: str, folder: Any, name: str) -> Any:
    return box("POST", f"files/{box_item(path)['id']}/copy", {"parent": {"id": folder["id"]}, "name": name})
