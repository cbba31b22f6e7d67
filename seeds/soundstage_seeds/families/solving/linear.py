"""Linear."""

from functools import cache
from typing import Any

from soundstage_seeds.families.solving import slack, web

_ISSUES = """query($filter: IssueFilter, $after: String) { issues(filter: $filter, first: 25, after: $after) {
  pageInfo { hasNextPage endCursor }
  nodes { id identifier title description dueDate priority estimate state { name type } team { id }
    assignee { email } creator { email } labels(first: 10) { nodes { name } }
    comments(first: 20) { nodes { body createdAt user { email } } }
    inverseRelations(first: 40) { nodes { type issue { identifier } } } } } }"""
_PROJECT = """query($name: String) { projects(filter: {name: {eq: $name}}, first: 1) {
  nodes { id lead { email } members(first: 100) { nodes { email } } teams(first: 1) { nodes { id } } } } }"""


def call(query: str, /, **variables: object) -> Any:
    """The one field that the `query` asks for, given the `variables`."""
    reply = web.call("POST", "https://api.linear.app/graphql", {"query": query, "variables": variables})
    if "errors" in reply:
        raise RuntimeError(reply["errors"])
    return next(iter(reply["data"].values()))


@cache
def project(name: str) -> Any:
    return call(_PROJECT, name=name)["nodes"][0]


def lead(name: str) -> slack.User:
    return slack.user(project(name)["lead"]["email"])


def issues(name: str) -> list[Any]:
    """Those of the project with that `name`."""
    return search({"project": {"name": {"eq": name}}})


def issue(identifier: str) -> Any:
    team, _, number = identifier.partition("-")
    return search({"team": {"key": {"eq": team}}, "number": {"eq": int(number)}})[0]


def open_issues(name: str) -> list[Any]:
    return list(filter(is_open, issues(name)))


def search(conditions: dict[str, Any]) -> list[Any]:
    return pages(_ISSUES, filter=conditions)


def pages(query: str, /, **variables: object) -> list[Any]:
    found, after = [], None
    while True:
        page = call(query, after=after, **variables)
        found += page["nodes"]
        if not page["pageInfo"]["hasNextPage"]:
            return found
        after = page["pageInfo"]["endCursor"]


def is_open(issue: Any) -> bool:
    return issue["state"]["type"] not in ("completed", "canceled")


def is_meant(issue: Any, text: str) -> bool:
    """Whether `text` names the `issue`, by its identifier or its title."""
    return text in (issue["identifier"], f'"{issue["title"]}"')


def labels(issue: Any) -> list[str]:
    return [it["name"] for it in issue["labels"]["nodes"]]


def assignee(issue: Any) -> slack.User | None:
    return issue["assignee"] and slack.user(issue["assignee"]["email"])


def story(issue: Any, by: slack.User | None = None) -> str:
    """The `issue`'s description and then its comments, perhaps only those `by` one person, each on a line."""
    own = (it for it in issue["comments"]["nodes"] if by is None or it["user"]["email"] == by.email)
    comments = sorted(own, key=lambda it: it["createdAt"])
    return "\n".join([issue["description"] or "", *(it["body"] for it in comments)])


@cache
def user_id(person: slack.User) -> str:
    query = "query($email: String) { users(filter: {email: {eq: $email}}) { nodes { id } } }"
    return str(call(query, email=person.email)["nodes"][0]["id"])


@cache
def state_id(team: str, name: str) -> str:
    states = call("query($id: String!) { team(id: $id) { states { nodes { id name } } } }", id=team)["states"]["nodes"]
    return str(next(it["id"] for it in states if it["name"] == name))


def update(issue: Any, **fields: object) -> None:
    query = "mutation($id: String!, $input: IssueUpdateInput!) { issueUpdate(id: $id, input: $input) { success } }"
    call(query, id=issue["id"], input=fields)


def move(issue: Any, state: str) -> None:
    update(issue, stateId=state_id(issue["team"]["id"], state))


def create(name: str, **fields: object) -> None:
    """An issue with those `fields` in the project of that `name`."""
    place = {"projectId": project(name)["id"], "teamId": project(name)["teams"]["nodes"][0]["id"]}
    call("mutation($input: IssueCreateInput!) { issueCreate(input: $input) { success } }", input=place | fields)


def comment(issue: Any, body: str) -> None:
    query = "mutation($input: CommentCreateInput!) { commentCreate(input: $input) { success } }"
    call(query, input={"issueId": issue["id"], "body": body})
