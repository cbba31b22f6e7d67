"""What several entities share."""

import re

from pydantic_core import to_json

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.linear.model.entity import Computed, Derived, Link, Many, One

PRIORITIES = ("No priority", "Urgent", "High", "Medium", "Low")

VISIBLE_TEAMS = """(
    SELECT id FROM teams WHERE NOT private AND NOT (SELECT guest FROM users WHERE id = :me)
    UNION ALL SELECT teamId FROM team_memberships WHERE userId = :me AND archivedAt IS NULL)"""
# The plus keeps SQLite on the index that gives the order, so that a page does not sort the whole table.
IN_VISIBLE_TEAM = f"+@.teamId IN {VISIBLE_TEAMS}"

ISSUE_LABELS = Link("issue_label_issue_association", "issue_id", "issue_label_id")
ISSUE_SUBSCRIBERS = Link("issue_subscriber_user_association", "issue_id", "user_id")
PROJECT_TEAMS = Link("team_project_association", "project_id", "team_id")
PROJECT_MEMBERS = Link("project_members_association", "project_id", "user_id")
PROJECT_LABELS = Link("project_label_project_association", "project_id", "project_label_id")
DOCUMENT_SUBSCRIBERS = Link("document_subscribers_association", "document_id", "user_id")

ORGANIZATION_FIELD = One("Organization!", sql="(SELECT id FROM organizations)")


def visible_issue(column: str) -> str:
    return f"({column} IS NULL OR (SELECT teamId FROM issues WHERE id = {column}) IN {VISIBLE_TEAMS})"


def visible_project(column: str) -> str:
    teams = f"SELECT 1 FROM team_project_association WHERE project_id = {column}"
    return f"(NOT EXISTS ({teams}) OR EXISTS ({teams} AND team_id IN {VISIBLE_TEAMS}))"


def linked_ids(link: Link, table: str) -> Computed:
    joined = f"{link.table} JOIN {table} other ON other.id = {link.other} AND other.archivedAt IS NULL"
    return Computed("[String!]!", f"(SELECT json_group_array({link.other}) FROM {joined} WHERE {link.own} = @.id)")


def progress_of(column: str) -> str:
    """The share of the estimates that is done. A started issue counts as a quarter done."""
    return f"""coalesce((
        SELECT total(coalesce(estimate, 1) * CASE s.type WHEN 'completed' THEN 1 WHEN 'started' THEN 0.25 END)
            / total(coalesce(estimate, 1))
        FROM issues JOIN workflow_states s ON s.id = stateId
        WHERE {column} = @.id AND s.type != 'canceled' AND trashed IS NOT 1), 0)"""


def reactions_on(column: str) -> Many:
    return Many("Reaction", f"@.{column} = ^.id", listed="[Reaction!]!")


def slug(text: str) -> str:
    return "-".join(re.findall(r"\w+", text.lower()))[:80].rstrip("-")


def priority_label(priority: float) -> str:
    return PRIORITIES[int(priority)] if 0 <= priority < len(PRIORITIES) else PRIORITIES[0]


def rich_text(markdown: str) -> Json:
    """A ProseMirror document with a paragraph for each line."""
    lines = [line for line in markdown.splitlines() if line]
    return {
        "type": "doc",
        "content": [{"type": "paragraph", "content": [{"type": "text", "text": it}]} for it in lines],
    }


PRIORITY_LABEL = Derived("String!", lambda row, viewer: priority_label(row["priority"]))
BODY_DATA = Derived("String!", lambda row, viewer: to_json(rich_text(row["body"])).decode())
