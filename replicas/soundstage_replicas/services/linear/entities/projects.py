"""Projects, with their statuses, labels, milestones and updates."""

from soundstage_replicas.services.linear.entities.common import (
    BODY_DATA,
    ORGANIZATION_FIELD,
    PRIORITY_LABEL,
    PROJECT_LABELS,
    PROJECT_MEMBERS,
    PROJECT_TEAMS,
    linked_ids,
    progress_of,
    reactions_on,
    slug,
    visible_project,
)
from soundstage_replicas.services.linear.model.entity import Computed, Derived, Entity, Many, One

_NEWEST_UPDATE = (
    "FROM project_updates WHERE projectId = @.id AND archivedAt IS NULL ORDER BY createdAt DESC, rowid DESC"
)
_MILESTONE_PROGRESS = progress_of("projectMilestoneId")
_MILESTONE_STATUS = f"""CASE
    WHEN {_MILESTONE_PROGRESS} = 1 THEN 'done'
    WHEN @.targetDate < date(:now) THEN 'overdue'
    WHEN NOT EXISTS (
        SELECT 1 FROM project_milestones earlier
        WHERE earlier.projectId = @.projectId AND earlier.sortOrder < @.sortOrder AND earlier.archivedAt IS NULL
            AND {_MILESTONE_PROGRESS.replace("@", "earlier")} < 1
    ) THEN 'next'
    ELSE 'unstarted' END"""

PROJECT = Entity(
    "Project",
    "projects",
    plural="projects",
    stored="""name! description!="" content icon color!="#bec2c8" slugId!="" priority:Int! sortOrder:Float!
        prioritySortOrder:Float! startDate:TimelessDate targetDate:TimelessDate startDateResolution:DateResolutionType
        targetDateResolution:DateResolutionType startedAt:DateTime completedAt:DateTime canceledAt:DateTime
        trashed:Boolean""",
    links=((PROJECT_TEAMS, "teams"), (PROJECT_MEMBERS, "users"), (PROJECT_LABELS, "project_labels")),
    fields={
        "status": One("ProjectStatus!"),
        "lead": One("User"),
        "creator": One("User"),
        "lastUpdate": One("ProjectUpdate", sql=f"(SELECT id {_NEWEST_UPDATE})"),
        "teams": Many("Team", PROJECT_TEAMS.on),
        "members": Many("User", PROJECT_MEMBERS.on, args="filter includeDisabled"),
        "labels": Many("ProjectLabel", PROJECT_LABELS.on),
        "issues": Many("Issue", "@.projectId = ^.id"),
        "documents": Many("Document", "@.projectId = ^.id"),
        "comments": Many("Comment", "@.projectId = ^.id"),
        "projectMilestones": Many("ProjectMilestone", "@.projectId = ^.id"),
        "projectUpdates": Many("ProjectUpdate", "@.projectId = ^.id", args=""),
        "labelIds": linked_ids(PROJECT_LABELS, "project_labels"),
        "state": Computed("String!", "(SELECT type FROM project_statuses WHERE id = @.statusId)"),
        "health": Computed("ProjectUpdateHealthType", f"(SELECT health {_NEWEST_UPDATE})"),
        "healthUpdatedAt": Computed("DateTime", f"(SELECT createdAt {_NEWEST_UPDATE})"),
        "progress": Computed("Float!", progress_of("projectId")),
        "scope": Computed(
            "Float!", "(SELECT total(coalesce(estimate, 1)) FROM issues WHERE projectId = @.id AND trashed IS NOT 1)"
        ),
        "priorityLabel": PRIORITY_LABEL,
        "url": Derived(
            "String!", lambda it, viewer: f"{viewer.workspace_url}/project/{slug(it['name'])}-{it['slugId']}"
        ),
    },
    filters="""name slugId state health:StringComparator priority:NullableNumberComparator
        startDate:NullableDateComparator targetDate:NullableDateComparator startedAt completedAt canceledAt status lead
        creator:UserFilter members issues projectMilestones accessibleTeams
        searchableContent:ContentComparator""",
    filter_only={
        "accessibleTeams": Many("Team", PROJECT_TEAMS.on),
        "searchableContent": Computed("String!", "@.name || ' ' || @.description || ' ' || coalesce(@.content, '')"),
    },
    sorts={
        "createdAt": ("ProjectCreatedAtSort", "@.createdAt"),
        "updatedAt": ("ProjectUpdatedAtSort", "@.updatedAt"),
        "name": ("ProjectNameSort", "casefold(@.name)"),
        "manual": ("ProjectManualSort", "@.sortOrder"),
        "priority": ("ProjectPrioritySort", "-nullif(@.priority, 0)"),
        "startDate": ("StartDateSort", "@.startDate"),
        "targetDate": ("TargetDateSort", "@.targetDate"),
    },
    inputs="""description content icon color priority sortOrder prioritySortOrder startDate targetDate
        startDateResolution targetDateResolution statusId leadId memberIds:[String!] labelIds:[String!]""",
    create="id name! teamIds:[String!]!",
    update="name teamIds:[String!] completedAt canceledAt trashed",
    visible=visible_project("@.id"),
    in_payload="project:Project",
)

PROJECT_STATUS = Entity(
    "ProjectStatus",
    "project_statuses",
    plural="projectStatuses",
    stored='name! type:ProjectStatusType! color!="#bec2c8" description position:Float! indefinite:Boolean!',
    filters="name type:StringComparator description:StringComparator position projects",
    filter_only={"projects": Many("Project", "@.statusId = ^.id")},
    inputs="description indefinite",
    create="id name! type! color! position!",
    update="name type color position",
    in_payload="status:ProjectStatus!",
)

PROJECT_LABEL = Entity(
    "ProjectLabel",
    "project_labels",
    plural="projectLabels",
    stored='name! description color!="#bec2c8" isGroup:Boolean! retiredAt:DateTime',
    fields={
        "organization": ORGANIZATION_FIELD,
        "parent": One("ProjectLabel"),
        "creator": One("User"),
        "children": Many("ProjectLabel", "@.parentId = ^.id"),
        "projects": Many("Project", PROJECT_LABELS.reverse.on, args="filter sort"),
    },
    filters="name isGroup creator parent:ProjectLabelFilter",
    inputs="description color isGroup parentId retiredAt",
    create="id name!",
    update="name",
    deletable=True,
)

MILESTONE = Entity(
    "ProjectMilestone",
    "project_milestones",
    plural="projectMilestones",
    stored="name! description targetDate:TimelessDate sortOrder:Float!",
    fields={
        "project": One("Project!"),
        "issues": Many("Issue", "@.projectMilestoneId = ^.id"),
        "progress": Computed("Float!", f"100 * {_MILESTONE_PROGRESS}"),
        "status": Computed("ProjectMilestoneStatus!", _MILESTONE_STATUS),
    },
    filters="name:NullableStringComparator targetDate:NullableDateComparator project:NullableProjectFilter",
    inputs="description targetDate sortOrder",
    create="id name! projectId!",
    update="name projectId",
    visible=visible_project("@.projectId"),
    deletable=True,
)

PROJECT_UPDATE = Entity(
    "ProjectUpdate",
    "project_updates",
    plural="projectUpdates",
    stored='body!="" health:ProjectUpdateHealthType!="onTrack" slugId!="" isDiffHidden:Boolean! editedAt:DateTime',
    fields={
        "project": One("Project!"),
        "user": One("User!"),
        "comments": Many("Comment", "@.projectUpdateId = ^.id"),
        "reactions": reactions_on("projectUpdateId"),
        "commentCount": Computed(
            "Int!", "(SELECT count(*) FROM comments WHERE projectUpdateId = @.id AND archivedAt IS NULL)"
        ),
        "bodyData": BODY_DATA,
        "url": Derived(
            "String!",
            lambda it, viewer: (
                f"{viewer.workspace_url}/project/{it['projectId']}/updates#project-update-{it['id'][:8]}"
            ),
        ),
    },
    filters="project user reactions",
    inputs="body health",
    create="id projectId! isDiffHidden",
    visible=visible_project("@.projectId"),
)
