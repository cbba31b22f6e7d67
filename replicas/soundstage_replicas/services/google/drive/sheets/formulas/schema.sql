-- What each formula's result rests on, so that a write finds those that it affects. See precedents.py.
CREATE TABLE formula_precedents (
    sheet_key INTEGER NOT NULL REFERENCES drive_sheets ON DELETE CASCADE,  -- where the formula is
    y INTEGER NOT NULL,
    x INTEGER NOT NULL,
    source_key INTEGER NOT NULL,  -- the sheet of the range
    shape INTEGER NOT NULL,
    top INTEGER NOT NULL,
    bottom INTEGER NOT NULL,
    PRIMARY KEY (sheet_key, y, x, source_key, shape, top, bottom)
);
CREATE INDEX formula_dependents ON formula_precedents (source_key, shape, top);
