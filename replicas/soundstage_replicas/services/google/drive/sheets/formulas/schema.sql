-- What each formula reads, so that a write finds those that it affects.
CREATE TABLE formula_precedents (
    sheet_key INTEGER NOT NULL REFERENCES drive_sheets ON DELETE CASCADE
);
