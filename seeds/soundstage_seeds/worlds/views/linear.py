"""A firm's Linear workspace."""

from datetime import datetime

from soundstage_seeds.worlds.model.firm import Firm
from soundstage_seeds.worlds.model.tracker import PRIORITIES, STATES, Issue, Project, Team
from soundstage_seeds.worlds.views.rows import Tables

_STATUSES = {
    "Backlog": "backlog",
    "Planned": "planned",
    "In Progress": "started",
    "Completed": "completed",
    "Canceled": "canceled",
}


def view(firm: Firm) -> tuple[str, Tables]:
    return firm.me.linear_id, _Workspace(firm).tables


class _Workspace:
    def __init__(self, firm: Firm) -> None:
        self.tables, self._firm, self._id = Tables(), firm, firm.chance.uuid()
        self._founded = min(it.joined for it in firm.people)
        self._statuses = {name: firm.chance.uuid() for name in _STATUSES}
        self._add("organizations", self._id, self._founded, name=firm.name, urlKey=firm.domain.partition(".")[0])
        self._add_users()
        self._add_labels_and_statuses()
        for team in firm.tracker.teams.values():
            self._add_team(team)
        for project in sorted(firm.tracker.projects, key=lambda it: it.created):
            self._add_project(project)
        for issue in firm.tracker.numbers:
            self._add_issue(issue)
            self._add_around(issue)
        for table in "comments", "project_updates":
            self.tables.sort(table, "createdAt")

    def _add(self, table: str, row_id: str, at: datetime, /, **columns: object) -> None:
        self.tables.add(table, **{"id": row_id, "createdAt": at, "updatedAt": at} | columns)

    def _add_users(self) -> None:
        for person in sorted(self._firm.employees, key=lambda it: (it.joined, it.linear_id)):
            self._add(
                "users",
                person.linear_id,
                person.joined,
                name=person.name,
                displayName=person.handle,
                email=person.email,
                organizationId=self._id,
                active=not person.left,
                admin=person is self._firm.me or not person.manager,
                timezone=person.zone.key,
                title=person.title,
            )

    def _add_labels_and_statuses(self) -> None:
        common = {"organizationId": self._id, "color": "#95a2b3"}
        for name, label in self._firm.tracker.labels.items():
            self._add("issue_labels", label, self._founded, name=name, isGroup=False, **common)
        for position, (name, kind) in enumerate(_STATUSES.items()):
            self._add(
                "project_statuses",
                self._statuses[name],
                self._founded,
                name=name,
                type=kind,
                position=position,
                **common,
            )

    def _add_team(self, team: Team) -> None:
        firm = self._firm
        self._add(
            "teams",
            team.id,
            self._founded,
            name=team.name,
            key=team.key,
            organizationId=self._id,
            timezone=firm.me.zone.key,
            issueEstimationType="fibonacci",
            triageEnabled=True,
            triageIssueStateId=team.states["Triage"],
            defaultIssueStateId=team.states["Backlog"],
            issueCount=sum(it.team is team for it in firm.tracker.issues),
        )
        for position, (name, kind) in enumerate(STATES.items()):
            self._add(
                "workflow_states",
                team.states[name],
                self._founded,
                teamId=team.id,
                name=name,
                type=kind,
                color="#bec2c8",
                position=position,
            )
        for person in (*team.members, firm.me):
            is_lead = person is team.members[0]
            self._add(
                "team_memberships",
                firm.chance.uuid(),
                person.joined,
                teamId=team.id,
                userId=person.linear_id,
                owner=is_lead,
            )

    def _add_project(self, project: Project) -> None:
        self._add(
            "projects",
            project.id,
            project.created,
            name=project.name,
            description=project.summary,
            slugId=project.id[-12:],
            statusId=self._statuses["In Progress"],
            leadId=project.lead.linear_id,
            creatorId=project.lead.linear_id,
            startDate=project.created.date().isoformat(),
            targetDate=project.target.isoformat(),
            startedAt=project.created,
        )
        for update in project.updates:
            author = update.author.linear_id
            self._add(
                "project_updates",
                update.id,
                update.at,
                projectId=project.id,
                userId=author,
                body=update.text,
                health="onTrack",
            )
        self.tables.add("team_project_association", team_id=project.team.id, project_id=project.id)
        for member in sorted(it.linear_id for it in project.members):
            self.tables.add("project_members_association", project_id=project.id, user_id=member)

    def _add_issue(self, issue: Issue) -> None:
        tracker = self._firm.tracker
        self._add(
            "issues",
            issue.id,
            issue.created,
            updatedAt=max([issue.closed or issue.created, *(it.at for it in issue.comments)]),
            teamId=issue.team.id,
            number=tracker.numbers[issue],
            identifier=issue.key,
            title=issue.title,
            description=issue.description,
            stateId=issue.team.states[issue.state],
            priority=issue.priority,
            priorityLabel=PRIORITIES[issue.priority],
            estimate=issue.estimate,
            assigneeId=issue.assignee and issue.assignee.linear_id,
            creatorId=issue.creator.linear_id,
            projectId=issue.project and issue.project.id,
            dueDate=issue.due and issue.due.isoformat(),
            labelIds=[tracker.labels[it] for it in issue.labels],
            sortOrder=-100 * tracker.numbers[issue],
            startedAt=issue.created if STATES[issue.state] in ("started", "completed") else None,
            completedAt=issue.closed if issue.state == "Done" else None,
            canceledAt=issue.closed if issue.state == "Canceled" else None,
        )

    def _add_around(self, issue: Issue) -> None:
        for label in issue.labels:
            self.tables.add(
                "issue_label_issue_association", issue_id=issue.id, issue_label_id=self._firm.tracker.labels[label]
            )
        for comment in issue.comments:
            self._add(
                "comments", comment.id, comment.at, issueId=issue.id, userId=comment.author.linear_id, body=comment.text
            )
        for kind, other in issue.relations:
            at = max(issue.created, other.created)
            self._add(
                "issue_relations", self._firm.chance.uuid(), at, issueId=issue.id, relatedIssueId=other.id, type=kind
            )
