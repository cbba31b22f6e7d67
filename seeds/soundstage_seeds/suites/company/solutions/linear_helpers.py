"""The GraphQL that several Linear solutions share."""

from typing import Any

from .world import linear

OPEN = {"state": {"type": {"in": ["triage", "backlog", "unstarted", "started"]}}}


def issues(where: Any, fields: str = "") -> list[Any]:
    nodes = f"nodes {{ id identifier title team {{ id }} {fields} }}"
    return list(linear(f"query($f: IssueFilter) {{ issues(filter: $f) {{ {nodes} }} }}", f=where)["issues"]["nodes"])


def named(collection: str, start: str) -> str:
    """The id of the one user, label or the like whose name starts so."""
    query = f"query($s: String) {{ {collection}(filter: {{name: {{startsWith: $s}}}}) {{ nodes {{ id }} }} }}"
    (found,) = linear(query, s=start)[collection]["nodes"]
    return str(found["id"])


def state_id(issue: Any, name: str) -> str:
    team = linear("query($id: String!) { team(id: $id) { states { nodes { id name } } } }", id=issue["team"]["id"])
    return str(next(it["id"] for it in team["team"]["states"]["nodes"] if it["name"] == name))


def create(kind: str, /, **values: Any) -> str:
    """The id of a new `issue`, `issueRelation` or the like."""
    input_type = f"{kind[0].upper()}{kind[1:]}CreateInput"
    reply = linear(f"mutation($v: {input_type}!) {{ {kind}Create(input: $v) {{ {kind} {{ id }} }} }}", v=values)
    return str(reply[f"{kind}Create"][kind]["id"])


def update(issue: Any, /, **values: Any) -> None:
    mutation = "mutation($id: String!, $v: IssueUpdateInput!) { issueUpdate(id: $id, input: $v) { success } }"
    linear(mutation, id=issue["id"], v=values)
