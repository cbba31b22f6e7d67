"""Teams, with their members, workflow states and cycles."""

from soundstage_replicas.services.linear.entities.common import (
    IN_VISIBLE_TEAM,
    ORGANIZATION_FIELD,
    PROJECT_TEAMS,
    VISIBLE_TEAMS,
    progress_of,
)
from soundstage_replicas.services.linear.model.entity import Computed, Entity, Many, One

# A seed may hold a cycle of parents, which UNION cuts short.
_WITH_SUB_TEAMS = """(
    WITH RECURSIVE below(id) AS (SELECT ^.id UNION SELECT teams.id FROM teams JOIN below ON parentId = below.id)
    SELECT id FROM below)"""
_ANCESTORS = """@.id IN (
    WITH RECURSIVE above(id) AS (SELECT ^.parentId UNION SELECT parentId FROM teams JOIN above USING (id))
    SELECT id FROM above)"""
_MEMBERS = "SELECT userId FROM team_memberships WHERE teamId = ^.id AND archivedAt IS NULL"
_OPEN_CYCLES = "SELECT id FROM cycles WHERE archivedAt IS NULL AND teamId"

TEAM = Entity(
    "Team",
    "teams",
    plural="teams",
    stored="""name! key! description icon color private:Boolean! timezone!="America/Los_Angeles"
        cyclesEnabled:Boolean! cycleDuration:Float!=2 cycleStartDay:Float!=1 cycleCooldownTime:Float!
        upcomingCycleCount:Float!=2 triageEnabled:Boolean! issueEstimationType!="notUsed"
        issueEstimationAllowZero:Boolean! issueEstimationExtended:Boolean! defaultIssueEstimate:Float!=1""",
    private="issueCount:Int!",  # the last issue number that was given out
    fields={
        "organization": ORGANIZATION_FIELD,
        "parent": One("Team"),
        "defaultIssueState": One("WorkflowState"),
        "triageIssueState": One("WorkflowState"),
        "markedAsDuplicateWorkflowState": One("WorkflowState"),
        "activeCycle": One(
            "Cycle", sql=f"({_OPEN_CYCLES} = @.id AND startsAt <= :now AND endsAt > :now AND completedAt IS NULL)"
        ),
        "children": Many("Team", "@.parentId = ^.id", listed="[Team!]!"),
        "ancestors": Many("Team", _ANCESTORS, listed="[Team!]!"),
        "members": Many("User", f"@.id IN ({_MEMBERS})", args="filter sort includeDisabled"),
        "memberships": Many("TeamMembership", "@.teamId = ^.id", args=""),
        "states": Many("WorkflowState", "@.teamId = ^.id"),
        "labels": Many("IssueLabel", "(@.teamId = ^.id OR @.teamId IS NULL)"),
        "cycles": Many("Cycle", "@.teamId = ^.id"),
        "webhooks": Many("Webhook", "@.teamId = ^.id", args=""),
        "issues": Many("Issue", "@.teamId = ^.id", on_with_sub_teams=f"@.teamId IN {_WITH_SUB_TEAMS}"),
        "projects": Many(
            "Project",
            PROJECT_TEAMS.reverse.on,
            args="filter sort",
            on_with_sub_teams=PROJECT_TEAMS.reverse.on.replace("= ^.id", f"IN {_WITH_SUB_TEAMS}"),
        ),
        "displayName": Computed("String!", "@.name"),
        "visibility": Computed("TeamVisibility!", "iif(@.private, 'private', 'public')"),
        "issueCount(includeArchived:Boolean)": Computed(
            "Int!", "(SELECT count(*) FROM issues WHERE teamId = @.id AND (archivedAt IS NULL OR :includeArchived))"
        ),
        "membership(userId!)": One(
            "TeamMembership",
            sql="(SELECT id FROM team_memberships WHERE teamId = @.id AND userId = :userId AND archivedAt IS NULL)",
        ),
    },
    filters="name key description private parent ancestors issues members users owners",
    filter_only={
        "users": Many("User", f"@.id IN ({_MEMBERS})"),
        "owners": Many("User", f"@.id IN ({_MEMBERS} AND owner)"),
    },
    inputs="""key description icon color private parentId timezone cyclesEnabled cycleDuration:Int cycleStartDay
        cycleCooldownTime:Int upcomingCycleCount triageEnabled issueEstimationType issueEstimationAllowZero
        issueEstimationExtended defaultIssueEstimate""",
    create="id name!",
    update="name defaultIssueStateId",
    visible=f"@.id IN {VISIBLE_TEAMS}",
    in_payload="team:Team",
)

MEMBERSHIP = Entity(
    "TeamMembership",
    "team_memberships",
    plural="teamMemberships",
    stored="owner:Boolean! sortOrder:Float!",
    fields={"team": One("Team!"), "user": One("User!")},
    inputs="owner sortOrder",
    create="id teamId! userId!",
    visible=IN_VISIBLE_TEAM,
    deletable=True,
    in_payload="teamMembership:TeamMembership",
)

STATE = Entity(
    "WorkflowState",
    "workflow_states",
    plural="workflowStates",
    stored='name! type! color!="#bec2c8" description position:Float!',
    fields={"team": One("Team!"), "issues": Many("Issue", "@.stateId = ^.id")},
    filters="name type description:StringComparator position team issues",
    inputs="description position",
    create="id teamId! name! type! color!",
    update="name color",
    visible=IN_VISIBLE_TEAM,
)

CYCLE = Entity(
    "Cycle",
    "cycles",
    plural="cycles",
    stored="number:Float! name description startsAt:DateTime! endsAt:DateTime! completedAt:DateTime",
    fields={
        "team": One("Team!"),
        "issues": Many("Issue", "@.cycleId = ^.id"),
        "documents": Many("Document", "@.cycleId = ^.id"),
        "isActive": Computed("Boolean!", "@.startsAt <= :now AND @.endsAt > :now AND @.completedAt IS NULL"),
        "isFuture": Computed("Boolean!", "@.startsAt > :now"),
        "isPast": Computed("Boolean!", "(@.endsAt <= :now OR @.completedAt IS NOT NULL)"),
        "isNext": Computed("Boolean!", f"@.id IS ({_OPEN_CYCLES} = @.teamId AND startsAt > :now ORDER BY startsAt)"),
        "isPrevious": Computed(
            "Boolean!", f"@.id IS ({_OPEN_CYCLES} = @.teamId AND endsAt <= :now ORDER BY endsAt DESC)"
        ),
        "progress": Computed("Float!", progress_of("cycleId")),
    },
    filters="""name:StringComparator number startsAt endsAt completedAt:DateComparator team issues
        isActive isFuture isPast isNext isPrevious""",
    inputs="name description completedAt",
    create="id teamId! startsAt! endsAt!",
    update="startsAt endsAt",
    visible=IN_VISIBLE_TEAM,
    in_payload="cycle:Cycle",
)
