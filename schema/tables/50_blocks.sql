-- A row of the file that `measure --blocks` read. Its bytes are the form's `encoding`.
CREATE TABLE blocks (
    form_id   INTEGER PRIMARY KEY REFERENCES forms,
    line      INTEGER NOT NULL,
    frequency REAL
) STRICT;
