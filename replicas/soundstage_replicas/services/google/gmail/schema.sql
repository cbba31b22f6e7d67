-- The column types are explained in store/schema.py. Addresses are stored in small letters, without their names.

CREATE TABLE gmail_users (
    id TEXT PRIMARY KEY,
    email TEXT NOT NULL UNIQUE COLLATE NOCASE,
    display_name TEXT,
    time_zone TEXT,
    -- What the firm's directory says.
    job_title TEXT,
    department TEXT,
    phone TEXT,
    manager TEXT  -- an address
);

-- A mailing list, whose members are addresses.
CREATE TABLE gmail_groups (
    email TEXT PRIMARY KEY COLLATE NOCASE,
    name TEXT,
    members JSON_TEXT NOT NULL DEFAULT '[]'
);

-- That someone sent a mail. Nothing changes or removes such a row, whatever becomes of the message.
CREATE TABLE gmail_sent (
    id TEXT PRIMARY KEY,  -- that of the message in the sender's mailbox
    thread_id TEXT NOT NULL,
    sender TEXT NOT NULL,
    sender_name TEXT,
    "to" JSON_TEXT NOT NULL DEFAULT '[]',
    cc JSON_TEXT NOT NULL DEFAULT '[]',
    bcc JSON_TEXT NOT NULL DEFAULT '[]',
    recipients JSON_TEXT NOT NULL DEFAULT '[]',
    subject TEXT NOT NULL DEFAULT '',
    body TEXT NOT NULL DEFAULT '',
    attachments JSON_TEXT NOT NULL DEFAULT '[]',
    attachment_text CONTENT_TEXT,
    unseen_text CONTENT_TEXT,  -- whatever else a recipient could read in its source
    rfc822_id TEXT,
    in_reply_to TEXT,
    sent_at TIME_TEXT NOT NULL
);

-- One mailbox's copy of a message.
CREATE TABLE gmail_messages (
    id TEXT PRIMARY KEY,
    owner_id TEXT NOT NULL REFERENCES gmail_users,
    thread_id TEXT,
    internal_date TIME_TEXT NOT NULL,
    sender TEXT NOT NULL DEFAULT '',
    sender_name TEXT,
    "to" JSON_TEXT NOT NULL DEFAULT '[]',
    cc JSON_TEXT NOT NULL DEFAULT '[]',
    bcc JSON_TEXT NOT NULL DEFAULT '[]',
    subject TEXT NOT NULL DEFAULT '',
    body TEXT NOT NULL DEFAULT '',
    attachments JSON_TEXT NOT NULL DEFAULT '[]',
    rfc822_id TEXT,
    in_reply_to TEXT,
    origin TEXT,  -- what brought it: mail, calendar, drive, vacation, forward or bounce. Null if it was put there
    in_inbox BOOL_INT NOT NULL DEFAULT 0,
    is_unread BOOL_INT NOT NULL DEFAULT 0,
    is_starred BOOL_INT NOT NULL DEFAULT 0,
    is_important BOOL_INT NOT NULL DEFAULT 0,
    is_sent BOOL_INT NOT NULL DEFAULT 0,
    is_draft BOOL_INT NOT NULL DEFAULT 0,
    is_spam BOOL_INT NOT NULL DEFAULT 0,
    is_trashed BOOL_INT NOT NULL DEFAULT 0,
    labels JSON_TEXT NOT NULL DEFAULT '[]',  -- the ids of the user's own labels, and of its category
    size INTEGER NOT NULL DEFAULT 0,
    history_id INTEGER NOT NULL DEFAULT 1000,
    names JSON_TEXT,  -- by address, those of its recipients
    list_id TEXT,
    raw CONTENT_TEXT,  -- its MIME
    source TEXT,  -- or the same, if it is short
    -- A seed may give the parts in place of those. The MIME is then composed when it is asked for.
    html TEXT,
    headers JSON_TEXT,
    files JSON_TEXT
);
CREATE INDEX gmail_messages_by_date ON gmail_messages (owner_id, internal_date, id, thread_id, is_spam, is_trashed);
CREATE INDEX gmail_messages_by_thread ON gmail_messages (thread_id);
CREATE INDEX gmail_messages_by_subject ON gmail_messages (subject);
CREATE INDEX gmail_messages_by_rfc822_id ON gmail_messages (rfc822_id);

-- Its content is that of its message, of which it has a copy for tasks to assert on.
CREATE TABLE gmail_drafts (
    id TEXT PRIMARY KEY,
    owner_id TEXT NOT NULL REFERENCES gmail_users,
    message_id TEXT NOT NULL,
    thread_id TEXT,
    "to" JSON_TEXT NOT NULL DEFAULT '[]',
    cc JSON_TEXT NOT NULL DEFAULT '[]',
    bcc JSON_TEXT NOT NULL DEFAULT '[]',
    subject TEXT NOT NULL DEFAULT '',
    body TEXT NOT NULL DEFAULT '',
    attachments JSON_TEXT NOT NULL DEFAULT '[]',
    sent_as TEXT  -- the id of the message that it became
);
CREATE INDEX gmail_drafts_by_message ON gmail_drafts (message_id);

CREATE TABLE gmail_labels (
    id TEXT PRIMARY KEY,
    owner_id TEXT NOT NULL REFERENCES gmail_users,
    name TEXT NOT NULL,
    label_list_visibility TEXT NOT NULL DEFAULT 'labelShow',
    message_list_visibility TEXT NOT NULL DEFAULT 'show',
    color JSON_TEXT
);

CREATE TABLE gmail_filters (
    id TEXT PRIMARY KEY,
    owner_id TEXT NOT NULL REFERENCES gmail_users,
    criteria JSON_TEXT NOT NULL,
    add_labels JSON_TEXT NOT NULL DEFAULT '[]',
    remove_labels JSON_TEXT NOT NULL DEFAULT '[]',
    forward_to TEXT
);
CREATE INDEX gmail_filters_by_owner ON gmail_filters (owner_id);

-- A user's own address has a row only once it has been changed.
CREATE TABLE gmail_send_as (
    owner_id TEXT NOT NULL REFERENCES gmail_users,
    email TEXT NOT NULL,
    display_name TEXT NOT NULL DEFAULT '',
    reply_to TEXT NOT NULL DEFAULT '',
    signature TEXT NOT NULL DEFAULT '',
    is_default BOOL_INT NOT NULL DEFAULT 0,
    treat_as_alias BOOL_INT NOT NULL DEFAULT 1,
    is_verified BOOL_INT NOT NULL DEFAULT 1,
    PRIMARY KEY (owner_id, email)
);

CREATE TABLE gmail_forwarding_addresses (
    owner_id TEXT NOT NULL REFERENCES gmail_users,
    email TEXT NOT NULL,
    is_verified BOOL_INT NOT NULL DEFAULT 1,
    PRIMARY KEY (owner_id, email)
);

CREATE TABLE gmail_auto_forwarding (
    owner_id TEXT PRIMARY KEY REFERENCES gmail_users,
    is_enabled BOOL_INT NOT NULL DEFAULT 0,
    forward_to TEXT,
    disposition TEXT NOT NULL DEFAULT 'leaveInInbox'
);

-- That a filter or auto-forwarding passed a message on.
CREATE TABLE gmail_forwarded (
    id INTEGER PRIMARY KEY,
    message_id TEXT NOT NULL,
    forward_to TEXT NOT NULL
);

CREATE TABLE gmail_vacations (
    owner_id TEXT PRIMARY KEY REFERENCES gmail_users,
    is_enabled BOOL_INT NOT NULL DEFAULT 0,
    subject TEXT NOT NULL DEFAULT '',
    body TEXT NOT NULL DEFAULT '',
    html TEXT NOT NULL DEFAULT '',
    only_contacts BOOL_INT NOT NULL DEFAULT 0,
    only_domain BOOL_INT NOT NULL DEFAULT 0,
    starts_at TIME_TEXT,
    ends_at TIME_TEXT
);

CREATE TABLE gmail_watches (
    owner_id TEXT PRIMARY KEY REFERENCES gmail_users,
    topic TEXT NOT NULL,
    label_ids JSON_TEXT NOT NULL DEFAULT '[]',
    excludes BOOL_INT NOT NULL DEFAULT 0,
    expires_at TIME_TEXT NOT NULL
);

CREATE TABLE mailbox_history (
    owner_id TEXT NOT NULL,
    id INTEGER NOT NULL,
    kind TEXT NOT NULL,
    message_id TEXT NOT NULL,
    thread_id TEXT NOT NULL,
    label_ids JSON_TEXT NOT NULL,  -- the message's, afterwards
    changed JSON_TEXT,  -- the labels that were added or removed
    PRIMARY KEY (owner_id, id)
);

CREATE TABLE vacation_replies (
    owner_id TEXT NOT NULL,
    address TEXT NOT NULL,
    sent_at TIME_TEXT NOT NULL,
    PRIMARY KEY (owner_id, address)
);
