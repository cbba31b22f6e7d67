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
    target_id TEXT,  -- of a shortcut
    is_trashed BOOL_INT NOT NULL DEFAULT 0,
    created_at TIME_TEXT,
    modified_at TIME_TEXT,
    modified_by TEXT,
    version INTEGER NOT NULL DEFAULT 1,
    markdown TEXT  -- only in a seed: the text of a document
);

CREATE TABLE drive_permissions (
    file_id TEXT NOT NULL REFERENCES drive_files ON DELETE CASCADE,
    grantee TEXT NOT NULL,  -- an address, a domain, or `anyone`
    type TEXT NOT NULL,  -- user, group, domain or anyone
    role TEXT NOT NULL,
    PRIMARY KEY (file_id, grantee)
);
