-- The column types are explained in store/schema.py. Addresses are stored in small letters.

CREATE TABLE drive_users (
    id TEXT PRIMARY KEY,
    email TEXT NOT NULL UNIQUE COLLATE NOCASE,
    display_name TEXT,
    time_zone TEXT
);

-- A group that files can be shared with, whose members are addresses.
CREATE TABLE drive_groups (
    email TEXT PRIMARY KEY COLLATE NOCASE,
    name TEXT,
    members JSON_TEXT NOT NULL DEFAULT '[]'
);

-- A shared drive is a folder too, whose drive_id is its own id.
CREATE TABLE drive_files (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    mime_type TEXT NOT NULL,
    parent_id TEXT REFERENCES drive_files,  -- null at the top of its owner's My Drive
    owner_id TEXT REFERENCES drive_users,  -- null in a shared drive
    drive_id TEXT,
    description TEXT,
    content CONTENT_TEXT,  -- of an uploaded file
    target_id TEXT,  -- of a shortcut, which outlasts its target
    is_trashed BOOL_INT NOT NULL DEFAULT 0,  -- what is in a trashed folder keeps its own value
    created_at TIME_TEXT,
    modified_at TIME_TEXT,
    modified_by TEXT,
    version INTEGER NOT NULL DEFAULT 1,  -- goes up with any change
    revision INTEGER NOT NULL DEFAULT 1,  -- goes up when its content changes
    markdown TEXT,  -- only in a seed: the text of a document
    properties JSON_TEXT,
    app_properties JSON_TEXT,
    writers_can_share BOOL_INT NOT NULL DEFAULT 1,
    readers_can_copy BOOL_INT NOT NULL DEFAULT 1,
    lock JSON_TEXT,  -- if it is read-only: reason, user_id, time and is_owners
    restrictions JSON_TEXT,  -- of a shared drive, as the API names them
    color TEXT,
    is_app_data BOOL_INT NOT NULL DEFAULT 0,
    trashed_at TIME_TEXT,
    trashed_by TEXT,
    previous_owner_id TEXT,
    app_user_id TEXT,  -- who made it through the API, and so reaches it with the scope drive.file
    upload JSON_TEXT,  -- of its content: size, md5, sha1, the name that it had, and whether it is kept for ever
    indexable_text CONTENT_TEXT
);
CREATE INDEX drive_files_by_parent ON drive_files (parent_id, owner_id);
CREATE INDEX drive_files_by_name ON drive_files (name COLLATE NOCASE);
CREATE INDEX drive_files_in_trash ON drive_files (id) WHERE is_trashed;

-- An owner needs none. One on a folder holds for all that is below it.
CREATE TABLE drive_permissions (
    file_id TEXT NOT NULL REFERENCES drive_files ON DELETE CASCADE,
    grantee TEXT NOT NULL,  -- an address, a domain, or `anyone`
    type TEXT NOT NULL,  -- user, group, domain or anyone
    role TEXT NOT NULL,
    is_discoverable BOOL_INT,  -- for a domain or anyone: whether a search finds the file, or it takes the link
    expires_at TIME_TEXT,
    created_at TIME_TEXT,
    shared_by TEXT,
    PRIMARY KEY (file_id, grantee)
);
CREATE INDEX drive_permissions_by_grantee ON drive_permissions (grantee);

-- What someone wrote in the mail that told of a permission.
CREATE TABLE drive_notices (
    id INTEGER PRIMARY KEY,
    file_id TEXT NOT NULL REFERENCES drive_files ON DELETE CASCADE,
    grantee TEXT NOT NULL,
    message TEXT NOT NULL
);
CREATE INDEX drive_notices_by_file ON drive_notices (file_id);

CREATE TABLE drive_stars (
    file_id TEXT NOT NULL REFERENCES drive_files ON DELETE CASCADE,
    user_id TEXT NOT NULL REFERENCES drive_users,
    PRIMARY KEY (file_id, user_id)
);

-- How a file shows in one user's lists. Only a shared drive can be hidden.
CREATE TABLE drive_views (
    file_id TEXT NOT NULL REFERENCES drive_files ON DELETE CASCADE,
    user_id TEXT NOT NULL REFERENCES drive_users,
    viewed_at TIME_TEXT,
    is_hidden BOOL_INT NOT NULL DEFAULT 0,
    PRIMARY KEY (file_id, user_id)
);

CREATE TABLE drive_comments (
    id TEXT PRIMARY KEY,
    file_id TEXT NOT NULL REFERENCES drive_files ON DELETE CASCADE,
    author_id TEXT NOT NULL REFERENCES drive_users,
    content TEXT NOT NULL,
    quoted_text TEXT,
    anchor TEXT,
    is_resolved BOOL_INT NOT NULL DEFAULT 0,
    is_deleted BOOL_INT NOT NULL DEFAULT 0,
    created_at TIME_TEXT,
    modified_at TIME_TEXT
);
CREATE INDEX drive_comments_by_file ON drive_comments (file_id);

CREATE TABLE drive_replies (
    id TEXT PRIMARY KEY,
    comment_id TEXT NOT NULL REFERENCES drive_comments ON DELETE CASCADE,
    author_id TEXT NOT NULL REFERENCES drive_users,
    content TEXT NOT NULL DEFAULT '',
    action TEXT,  -- resolve or reopen
    is_deleted BOOL_INT NOT NULL DEFAULT 0,
    created_at TIME_TEXT,
    modified_at TIME_TEXT
);
CREATE INDEX drive_replies_by_comment ON drive_replies (comment_id);

-- What an uploaded file held before. The columns are those that it had in drive_files.
CREATE TABLE drive_revisions (
    file_id TEXT NOT NULL REFERENCES drive_files ON DELETE CASCADE,
    revision INTEGER NOT NULL,
    mime_type TEXT,
    content CONTENT_TEXT NOT NULL,
    upload JSON_TEXT,
    modified_at TIME_TEXT,
    modified_by TEXT,
    PRIMARY KEY (file_id, revision)
);

-- All that has happened to files since the seed. A page token of changes.list is an id.
CREATE TABLE drive_changes (
    id INTEGER PRIMARY KEY,
    file_id TEXT NOT NULL,
    kind TEXT NOT NULL,  -- see change_log.py
    user_id TEXT NOT NULL,
    changed_at TIME_TEXT NOT NULL,
    former JSON_TEXT  -- if someone may have lost the file: its grantees, parent_id, drive_id and is_app_data until then
);
CREATE INDEX drive_changes_by_file ON drive_changes (file_id, user_id);

CREATE TABLE drive_channels (
    id TEXT PRIMARY KEY,
    user_id TEXT NOT NULL REFERENCES drive_users,
    file_id TEXT,  -- null if it watches changes
    filters JSON_TEXT,  -- the parameters of changes.watch
    resource_id TEXT NOT NULL,
    resource_uri TEXT NOT NULL,
    address TEXT NOT NULL,
    token TEXT,
    expiration INTEGER NOT NULL
);
