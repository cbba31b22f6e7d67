"""Issues, with their labels, relations and history."""

from soundstage_replicas.plugin import Json
from soundstage_replicas.services.linear.entities.common import (
    IN_VISIBLE_TEAM,
    ISSUE_LABELS,
    ISSUE_SUBSCRIBERS,
    ORGANIZATION_FIELD,
    PRIORITY_LABEL,
    linked_ids,
    reactions_on,
    slug,
    visible_issue,
)
from soundstage_replicas.services.linear.model.entity import Computed, Derived, Entity, Many, One, Viewer

STATE_TYPES = ("triage", "backlog", "unstarted", "started", "completed", "canceled")
_STATE_ORDER = f"""(
    SELECT instr(' {" ".join(STATE_TYPES)}', ' ' || type) * 1e6 + position FROM workflow_states WHERE id = @.stateId)"""


def _has_relation(kind: str, *sides: str) -> Computed:
    mine = " OR ".join(f"{side} = @.id" for side in sides)
    return Computed(
        "Boolean!", f"EXISTS (SELECT 1 FROM issue_relations WHERE ({mine}) AND type = '{kind}' AND archivedAt IS NULL)"
    )


def _branch_name(issue: Json, viewer: Viewer) -> str:
    return f"{slug(viewer.user['displayName'])}/{slug(issue['identifier'] + ' ' + issue['title'])}"


def _url(issue: Json, viewer: Viewer) -> str:
    return f"{viewer.workspace_url}/issue/{issue['identifier']}/{slug(issue['title'])}"


ISSUE = Entity(
    "Issue",
    "issues",
    plural="issues",
    stored="""identifier! number:Float! title! description priority:Float! estimate:Float dueDate:TimelessDate
        sortOrder:Float! prioritySortOrder:Float! subIssueSortOrder:Float previousIdentifiers:[String!]! trashed:Boolean
        startedAt:DateTime completedAt:DateTime canceledAt:DateTime startedTriageAt:DateTime triagedAt:DateTime
        addedToTeamAt:DateTime addedToProjectAt:DateTime addedToCycleAt:DateTime snoozedUntilAt:DateTime""",
    private='labelIds:[String!]! priorityLabel!="No\\u0020priority"',  # kept in step for the specs that read them
    links=((ISSUE_LABELS, "issue_labels"), (ISSUE_SUBSCRIBERS, "users")),
    fields={
        "team": One("Team!"),
        "state": One("WorkflowState!"),
        "assignee": One("User"),
        "delegate": One("User"),
        "creator": One("User"),
        "snoozedBy": One("User"),
        "parent": One("Issue"),
        "project": One("Project"),
        "projectMilestone": One("ProjectMilestone"),
        "cycle": One("Cycle"),
        "sourceComment": One("Comment"),
        "children": Many("Issue", "@.parentId = ^.id"),
        "labels": Many("IssueLabel", ISSUE_LABELS.on),
        "subscribers": Many("User", ISSUE_SUBSCRIBERS.on, args="filter includeDisabled"),
        "comments": Many("Comment", "@.issueId = ^.id"),
        "attachments": Many("Attachment", "@.issueId = ^.id"),
        "documents": Many("Document", "@.issueId = ^.id"),
        "relations": Many("IssueRelation", "@.issueId = ^.id", args=""),
        "inverseRelations": Many("IssueRelation", "@.relatedIssueId = ^.id", args=""),
        "history": Many("IssueHistory", "@.issueId = ^.id", args=""),
        "reactions": reactions_on("issueId"),
        "labelIds": linked_ids(ISSUE_LABELS, "issue_labels"),
        "priorityLabel": PRIORITY_LABEL,
        "branchName": Derived("String!", _branch_name),
        "url": Derived("String!", _url),
    },
    filters="""id:IssueIDComparator number title description priority:NullableNumberComparator
        estimate:EstimateComparator dueDate startedAt completedAt canceledAt triagedAt archivedAt addedToCycleAt
        snoozedUntilAt team state assignee delegate creator snoozedBy parent project projectMilestone cycle children
        labels subscribers comments attachments reactions searchableContent:ContentComparator
        hasBlockedByRelations:RelationExistsComparator hasBlockingRelations:RelationExistsComparator
        hasDuplicateRelations:RelationExistsComparator hasRelatedRelations:RelationExistsComparator""",
    filter_only={
        "searchableContent": Computed(
            "String!", "@.identifier || ' ' || @.title || ' ' || coalesce(@.description, '')"
        ),
        "hasBlockedByRelations": _has_relation("blocks", "relatedIssueId"),
        "hasBlockingRelations": _has_relation("blocks", "issueId"),
        "hasDuplicateRelations": _has_relation("duplicate", "issueId", "relatedIssueId"),
        "hasRelatedRelations": _has_relation("related", "issueId", "relatedIssueId"),
    },
    sorts={
        "createdAt": ("CreatedAtSort", "@.createdAt"),
        "updatedAt": ("UpdatedAtSort", "@.updatedAt"),
        "completedAt": ("CompletedAtSort", "@.completedAt"),
        "dueDate": ("DueDateSort", "@.dueDate"),
        "estimate": ("EstimateSort", "@.estimate"),
        "manual": ("ManualSort", "@.sortOrder"),
        "title": ("TitleSort", "casefold(@.title)"),
        "priority": ("PrioritySort", "-nullif(@.priority, 0)"),  # descending puts Urgent first
        "workflowState": ("WorkflowStateSort", _STATE_ORDER),
        "assignee": ("AssigneeSort", "(SELECT casefold(name) FROM users WHERE id = @.assigneeId)"),
        "team": ("TeamSort", "(SELECT casefold(name) FROM teams WHERE id = @.teamId)"),
        "project": ("ProjectSort", "(SELECT casefold(name) FROM projects WHERE id = @.projectId)"),
        "cycle": ("CycleSort", "(SELECT startsAt FROM cycles WHERE id = @.cycleId)"),
        "milestone": ("MilestoneSort", "(SELECT targetDate FROM project_milestones WHERE id = @.projectMilestoneId)"),
    },
    inputs="""title description priority:Int estimate:Int dueDate stateId assigneeId delegateId parentId projectId
        projectMilestoneId cycleId sortOrder prioritySortOrder subIssueSortOrder labelIds subscriberIds:[String!]""",
    create="id teamId! createdAt completedAt sourceCommentId",
    update="teamId addedLabelIds:[String!] removedLabelIds:[String!] snoozedUntilAt snoozedById trashed",
    visible=IN_VISIBLE_TEAM,
    in_payload="issue:Issue",
    indexes=("createdAt", "updatedAt", "teamId, createdAt", "identifier", "assigneeId", "parentId", "projectId"),
)

LABEL = Entity(
    "IssueLabel",
    "issue_labels",
    plural="issueLabels",
    stored='name! description color!="#bec2c8" isGroup:Boolean! retiredAt:DateTime',
    fields={
        "organization": ORGANIZATION_FIELD,
        "team": One("Team"),
        "parent": One("IssueLabel"),
        "creator": One("User"),
        "children": Many("IssueLabel", "@.parentId = ^.id"),
        "issues": Many("Issue", ISSUE_LABELS.reverse.on),
    },
    filters="name isGroup team creator parent:IssueLabelFilter",
    inputs="description color isGroup parentId retiredAt",
    create="id name! teamId",
    update="name",
    visible=f"@.teamId IS NULL OR {IN_VISIBLE_TEAM}",
    deletable=True,
)

RELATION = Entity(
    "IssueRelation",
    "issue_relations",
    plural="issueRelations",
    stored="type!",
    private="issueTitle relatedIssueTitle",  # as they were when the two were related
    fields={"issue": One("Issue!"), "relatedIssue": One("Issue!")},
    create="id issueId! relatedIssueId! type:IssueRelationType!",
    update="issueId relatedIssueId type",
    visible=f"{visible_issue('@.issueId')} AND {visible_issue('@.relatedIssueId')}",
    deletable=True,
    indexes=("issueId", "relatedIssueId"),
)

# What an issue's history follows: plain values, and then references with the entity that each refers to.
TRACKED_VALUES = {"Title": "String", "Priority": "Float", "Estimate": "Float", "DueDate": "TimelessDate"}
TRACKED_REFERENCES = {
    "State": "WorkflowState",
    "Assignee": "User",
    "Team": "Team",
    "Parent": "Issue",
    "Project": "Project",
    "Cycle": "Cycle",
}

HISTORY = Entity(
    "IssueHistory",
    "issue_histories",
    plural=None,
    stored=" ".join(
        [
            "actorId updatedDescription:Boolean archived:Boolean trashed:Boolean",
            "addedLabelIds:[String!] removedLabelIds:[String!] relationChanges:[IssueRelationHistoryPayload!]",
            *(f"from{name}:{kind} to{name}:{kind}" for name, kind in TRACKED_VALUES.items()),
            *(f"from{name}Id to{name}Id" for name in TRACKED_REFERENCES),
        ]
    ),
    fields={
        "issue": One("Issue!"),
        "actor": One("User"),
        "actors": Many("User", "@.id = ^.actorId", listed="[User!]"),
        **{
            f"{verb}Labels": Many(
                "IssueLabel", f"@.id IN (SELECT value FROM json_each(^.{verb}LabelIds))", listed="[IssueLabel!]"
            )
            for verb in ("added", "removed")
        },
        **{f"{side}{name}": One(target) for name, target in TRACKED_REFERENCES.items() for side in ("from", "to")},
    },
    indexes=("issueId",),
)
