"""All that the person with the last word has written lately, in every service."""

from collections.abc import Iterator, Mapping
from functools import cache
from itertools import count

from soundstage_seeds.families.asides import LEAVE_OUT, PUT_BACK
from soundstage_seeds.families.solving import box, calendar, linear, slack, web
from soundstage_seeds.worlds.model.timeline import DAY
from soundstage_seeds.worlds.phrases import read_all

_PLACES = "project", "channel", "calendar", "folder", "customer", "system"
_WRITINGS = """query($email: String, $after: String) { %s(filter: {user: {email: {eq: $email}}}, first: 250, after: \
$after) {
  nodes { body } pageInfo { hasNextPage endCursor } } }"""


def told(ask: Mapping[str, str], phrases: str) -> list[dict[str, str]]:
    """The slots of each of the `phrases` that they have written, unless it is about another place than the `ask`."""
    found = read_all(phrases, _writings(slack.user(ask["overruler"]))) if "overruler" in ask else []
    return [it for it in found if all(it[name] == ask[name] for name in _PLACES if name in it and name in ask)]


def left_out(ask: Mapping[str, str]) -> set[str]:
    """What they have said to leave out, of whatever job the `ask` is."""
    return {it["what"] for it in told(ask, LEAVE_OUT)} - {it["what"] for it in told(ask, PUT_BACK)}


@cache
def _writings(person: slack.User) -> str:
    window = {"timeMin": (web.now() - DAY * 31).isoformat(), "timeMax": web.now().isoformat()}
    notes = (
        it.get("description", "")
        for it in calendar.events(person.email, **window)
        if it.get("organizer", {}).get("self")
    )
    texts = [*_in_slack(person), *notes, *_in_box(person)]
    return "\n".join(
        [
            *texts,
            *(
                it["body"]
                for kind in ("comments", "projectUpdates")
                for it in linear.pages(_WRITINGS % kind, email=person.email)
            ),
        ]
    )


def _in_slack(person: slack.User) -> Iterator[str]:
    query = f"from:<@{person.id}> after:{calendar.today() - DAY * 31}"
    for page in count(1):
        found = slack.call("search.messages", query=query, count=100, page=page)["messages"]
        yield from (it["text"] for it in found["matches"])
        if page >= found["paging"]["pages"]:
            return


def _in_box(person: slack.User) -> Iterator[str]:
    department = next(it["department"] for it in box.org_chart() if it["email"] == person.email)
    for file in box.files(f"Company/Teams/{department}"):
        yield box.comments(file, person)
        if file["created_by"]["login"] == person.email:
            yield box.text(file)
