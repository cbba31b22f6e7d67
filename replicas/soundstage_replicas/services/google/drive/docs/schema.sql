-- How often a document's content has changed. Its revision id follows from that.
CREATE TABLE drive_document_revisions (
    file_id TEXT PRIMARY KEY REFERENCES drive_files ON DELETE CASCADE,
    number INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE drive_tabs (
    file_id TEXT NOT NULL REFERENCES drive_files ON DELETE CASCADE,
    id TEXT NOT NULL,
    title TEXT NOT NULL,
    parent_id TEXT,
    number INTEGER NOT NULL DEFAULT 0,  -- among the tabs with that parent
    icon TEXT,
    page_style JSON_TEXT NOT NULL DEFAULT '{}',  -- where its DocumentStyle differs from a new document's
    named_styles JSON_TEXT NOT NULL DEFAULT '{}',  -- those that were changed
    segment_ids JSON_TEXT NOT NULL DEFAULT '{}',  -- such as defaultHeaderId
    PRIMARY KEY (file_id, id)
);

CREATE TABLE drive_paragraphs (
    file_id TEXT NOT NULL REFERENCES drive_files ON DELETE CASCADE,
    id TEXT NOT NULL,
    tab_id TEXT NOT NULL DEFAULT 't.0',
    place TEXT NOT NULL DEFAULT 'body',  -- or header, footer or footnote
    text TEXT NOT NULL DEFAULT '',  -- without its newline
    style TEXT NOT NULL DEFAULT 'NORMAL_TEXT',
    list_type TEXT,  -- bullet, number or checkbox
    list_level INTEGER,
    paragraph_style JSON_TEXT NOT NULL DEFAULT '{}',
    formats JSON_TEXT NOT NULL DEFAULT '[]',  -- a TextStyle for each styled piece, with its `text` unless that is all
    objects JSON_TEXT NOT NULL DEFAULT '[]',  -- its images, page breaks and so on
    segment_id TEXT NOT NULL DEFAULT '',
    position INTEGER NOT NULL DEFAULT 0,  -- in its segment, with room between
    layout JSON_TEXT NOT NULL DEFAULT '{}',  -- explained in storage/paragraphs.py
    PRIMARY KEY (file_id, id)
);

-- Named ranges, tables and sections. Where each of them is stands in the layout of the paragraphs.
CREATE TABLE drive_document_objects (
    file_id TEXT NOT NULL REFERENCES drive_files ON DELETE CASCADE,
    id TEXT NOT NULL,
    tab_id TEXT NOT NULL DEFAULT 't.0',
    kind TEXT NOT NULL,  -- named_range, table or section
    name TEXT,
    rows INTEGER,
    columns INTEGER,
    properties JSON_TEXT NOT NULL DEFAULT '{}',
    PRIMARY KEY (file_id, id)
);
