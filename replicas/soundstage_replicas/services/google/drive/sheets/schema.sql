CREATE TABLE drive_spreadsheets (
    file_id TEXT PRIMARY KEY REFERENCES drive_files ON DELETE CASCADE,
    locale TEXT NOT NULL DEFAULT 'en_US',
    time_zone TEXT NOT NULL DEFAULT 'Etc/GMT',
    settings JSON_TEXT NOT NULL DEFAULT '{}',  -- its other properties
    filled INTEGER NOT NULL DEFAULT 0  -- how many cells
);

CREATE TABLE drive_sheets (
    id INTEGER PRIMARY KEY,
    file_id TEXT NOT NULL REFERENCES drive_files ON DELETE CASCADE,
    sheet_id INTEGER,  -- as the API knows it
    title TEXT NOT NULL,
    position INTEGER,
    is_hidden BOOL_INT NOT NULL DEFAULT 0,
    frozen_rows INTEGER NOT NULL DEFAULT 0,
    frozen_columns INTEGER NOT NULL DEFAULT 0,
    settings JSON_TEXT NOT NULL DEFAULT '{}',  -- its other properties
    "order" TEXT,  -- how its rows or columns were last put in another order
    -- Rows and columns have keys that last, so that to insert or sort them changes only these. See axis.py.
    row_keys TEXT,
    column_keys TEXT,
    -- Only in a seed: rows as a person would type them, and a CellFormat for each A1 range.
    "values" JSON_TEXT,
    formats JSON_TEXT
);
CREATE INDEX drive_sheets_of_file ON drive_sheets (file_id);

-- A cell that is not blank.
CREATE TABLE drive_cells (
    sheet_key INTEGER NOT NULL REFERENCES drive_sheets ON DELETE CASCADE,
    row_key INTEGER NOT NULL,
    column_key INTEGER NOT NULL,
    file_id TEXT NOT NULL,
    value JSON_TEXT,
    formula TEXT,
    result JSON_TEXT,  -- what else recalculation found
    PRIMARY KEY (sheet_key, row_key, column_key)
);
CREATE INDEX drive_formulas ON drive_cells (sheet_key) WHERE formula IS NOT NULL;

-- What a row held when it was cleared, so that it is known if it is written back elsewhere. See moved_rows.py.
CREATE TABLE cleared_rows (
    sheet_key INTEGER NOT NULL REFERENCES drive_sheets ON DELETE CASCADE,
    row_key INTEGER NOT NULL,
    cells JSON_TEXT NOT NULL,  -- each as [column, value, formula]
    PRIMARY KEY (sheet_key, row_key)
);

-- The formats, notes and validation of one row's cells. Those of whole columns have the row key -1.
CREATE TABLE drive_formats (
    sheet_key INTEGER NOT NULL REFERENCES drive_sheets ON DELETE CASCADE,
    row_key INTEGER NOT NULL,
    file_id TEXT NOT NULL,
    styles JSON_TEXT NOT NULL,  -- by the key of a column
    PRIMARY KEY (sheet_key, row_key)
);

-- A merge, a named or protected range, a filter, a chart and so on. See objects.py.
CREATE TABLE drive_sheet_objects (
    id INTEGER PRIMARY KEY,
    file_id TEXT NOT NULL REFERENCES drive_files ON DELETE CASCADE,
    sheet_key INTEGER REFERENCES drive_sheets ON DELETE CASCADE,
    kind TEXT NOT NULL,
    position INTEGER NOT NULL DEFAULT 0,
    spec JSON_TEXT NOT NULL  -- as the API gives it
);
CREATE INDEX drive_objects_of_file ON drive_sheet_objects (file_id, kind, position);
CREATE INDEX drive_objects_of_sheet ON drive_sheet_objects (sheet_key);
