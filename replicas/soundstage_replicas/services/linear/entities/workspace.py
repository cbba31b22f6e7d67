"""The organization, its users and its webhooks."""

from soundstage_replicas.services.linear.entities.common import ORGANIZATION_FIELD
from soundstage_replicas.services.linear.model.entity import Computed, Derived, Entity, Many, One

ORGANIZATION = Entity(
    "Organization",
    "organizations",
    plural=None,
    stored="name! urlKey! logoUrl fiscalYearStartMonth:Float! workingDays:[Float!]!=[1,2,3,4,5]",
    fields={
        "users": Many("User", "1", args="includeDisabled"),
        "teams": Many("Team", "1"),
        "labels": Many("IssueLabel", "@.teamId IS NULL"),
        "projectLabels": Many("ProjectLabel", "1"),
        "projectStatuses": Many("ProjectStatus", "1", listed="[ProjectStatus!]!"),
        "userCount": Computed("Int!", "(SELECT count(*) FROM users WHERE active)"),
        "createdIssueCount": Computed("Int!", "(SELECT count(*) FROM issues)"),
    },
    update="name urlKey logoUrl fiscalYearStartMonth workingDays",
    in_payload="organization:Organization",
)

USER = Entity(
    "User",
    "users",
    plural="users",
    stored="""name! displayName! email! title description timezone avatarUrl avatarBackgroundColor!="#5e6ad2"
        active:Boolean!=true admin:Boolean! guest:Boolean! app:Boolean! owner:Boolean! lastSeen:DateTime
        isAssignable:Boolean!=true isMentionable:Boolean!=true statusEmoji statusLabel statusUntilAt:DateTime""",
    fields={
        "organization": ORGANIZATION_FIELD,
        "assignedIssues": Many("Issue", "@.assigneeId = ^.id"),
        "createdIssues": Many("Issue", "@.creatorId = ^.id"),
        "delegatedIssues": Many("Issue", "@.delegateId = ^.id"),
        "teams": Many(
            "Team", "@.id IN (SELECT teamId FROM team_memberships WHERE userId = ^.id AND archivedAt IS NULL)"
        ),
        "teamMemberships": Many("TeamMembership", "@.userId = ^.id", args=""),
        "isMe": Computed("Boolean!", "@.id = :me"),
        "canAccessAnyPublicTeam": Computed("Boolean!", "NOT @.guest"),
        "createdIssueCount": Computed("Int!", "(SELECT count(*) FROM issues WHERE creatorId = @.id)"),
        "initials": Derived("String!", lambda user, viewer: "".join(it[0] for it in user["name"].split()[:2]).upper()),
        "url": Derived("String!", lambda user, viewer: f"{viewer.workspace_url}/profiles/{user['displayName']}"),
    },
    filters="name displayName email active admin app owner isMe assignedIssues",
    sorts={
        "name": ("UserNameSort", "casefold(@.name)"),
        "displayName": ("UserDisplayNameSort", "casefold(@.displayName)"),
    },
    update="name displayName title description timezone avatarUrl statusEmoji statusLabel statusUntilAt",
    in_payload="user:User",
)

WEBHOOK = Entity(
    "Webhook",
    "webhooks",
    plural=None,  # its queries refuse all but admins, so they are written out
    stored="url label secret enabled:Boolean!=true allPublicTeams:Boolean! resourceTypes:[String!]!",
    fields={"team": One("Team"), "creator": One("User")},
    inputs="label secret enabled",
    create="id url! teamId allPublicTeams resourceTypes:[String!]!",
    update="url resourceTypes:[String!]",
    visible="SELECT admin FROM users WHERE id = :me",
    deletable=True,
)
