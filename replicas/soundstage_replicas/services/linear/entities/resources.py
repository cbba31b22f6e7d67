"""What hangs from issues and projects: comments, reactions, attachments and documents."""

from soundstage_replicas.services.linear.entities.common import (
    BODY_DATA,
    DOCUMENT_SUBSCRIBERS,
    IN_VISIBLE_TEAM,
    reactions_on,
    slug,
    visible_issue,
    visible_project,
)
from soundstage_replicas.services.linear.model.entity import Computed, Derived, Entity, Many, One

_COMMENTED_PROJECT = "coalesce(@.projectId, (SELECT projectId FROM project_updates WHERE id = @.projectUpdateId))"
_COMMENT_URL = f"""'https://linear.app/' || (SELECT urlKey FROM organizations) || '/' || coalesce(
    'issue/' || (SELECT identifier FROM issues WHERE id = @.issueId),
    'project/' || {_COMMENTED_PROJECT},
    'document/' || @.documentId,
    '') || '#comment-' || substr(@.id, 1, 8)"""

COMMENT = Entity(
    "Comment",
    "comments",
    plural="comments",
    stored="""body! quotedText editedAt:DateTime resolvedAt:DateTime issueId parentId projectId projectUpdateId
        resolvingCommentId""",
    private="documentId",
    fields={
        "user": One("User"),
        "issue": One("Issue"),
        "project": One("Project"),
        "projectUpdate": One("ProjectUpdate"),
        "parent": One("Comment"),
        "resolvingUser": One("User"),
        "resolvingComment": One("Comment"),
        "children": Many("Comment", "@.parentId = ^.id"),
        "createdIssues": Many("Issue", "@.sourceCommentId = ^.id"),
        "reactions": reactions_on("commentId"),
        "bodyData": BODY_DATA,
        "url": Computed("String!", _COMMENT_URL),
    },
    filters="body user:UserFilter issue project projectUpdate parent reactions",
    inputs="body quotedText doNotSubscribeToIssue:Boolean",
    create="id issueId projectId projectUpdateId parentId createdAt",
    update="resolvingUserId resolvingCommentId",
    visible=f"{visible_issue('@.issueId')} AND {visible_project(_COMMENTED_PROJECT)}",
    deletable=True,
    indexes=("issueId", "createdAt"),
)

REACTION = Entity(
    "Reaction",
    "reactions",
    plural=None,
    stored="emoji!",
    fields={
        "user": One("User"),
        "issue": One("Issue"),
        "comment": One("Comment"),
        "projectUpdate": One("ProjectUpdate"),
    },
    filters="emoji",
    create="id emoji! issueId commentId projectUpdateId",
    deletable=True,
)

ATTACHMENT = Entity(
    "Attachment",
    "attachments",
    plural="attachments",
    stored="title! subtitle url! metadata:JSONObject! sourceType groupBySource:Boolean!",
    private="iconUrl",
    fields={"issue": One("Issue!"), "creator": One("User")},
    filters="title subtitle url sourceType:SourceTypeComparator creator",
    inputs="title! subtitle metadata iconUrl",
    create="id issueId! url! groupBySource commentBody",
    visible=visible_issue("@.issueId"),
    deletable=True,
)

DOCUMENT = Entity(
    "Document",
    "documents",
    plural="documents",
    stored='title! content icon color slugId!="" sortOrder:Float! hiddenAt:DateTime trashed:Boolean',
    links=((DOCUMENT_SUBSCRIBERS, "users"),),
    fields={
        "creator": One("User"),
        "updatedBy": One("User"),
        "project": One("Project"),
        "issue": One("Issue"),
        "team": One("Team"),
        "cycle": One("Cycle"),
        "comments": Many("Comment", "@.documentId = ^.id"),
        "subscribers": Many("User", DOCUMENT_SUBSCRIBERS.on, args="filter includeDisabled"),
        "url": Derived(
            "String!", lambda it, viewer: f"{viewer.workspace_url}/document/{slug(it['title'])}-{it['slugId']}"
        ),
    },
    filters="title slugId creator:UserFilter project:ProjectFilter issue:IssueFilter cycle:CycleFilter team",
    filter_only={"searchableContent": Computed("String!", "@.title || ' ' || coalesce(@.content, '')")},
    inputs="content icon color sortOrder projectId issueId teamId cycleId subscriberIds:[String!]",
    create="id title!",
    update="title hiddenAt trashed",
    visible=f"""(@.teamId IS NULL OR {IN_VISIBLE_TEAM})
        AND {visible_issue("@.issueId")} AND {visible_project("@.projectId")}""",
)
