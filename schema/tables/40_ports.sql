-- A set of ports that some single-uop form can use, as discovered in this run.
CREATE TABLE port_sets (
    id      INTEGER PRIMARY KEY,
    run_id  INTEGER NOT NULL REFERENCES runs,
    ports   TEXT NOT NULL, -- such as FP01
    size    INTEGER NOT NULL,
    blocker TEXT NOT NULL, -- the form that fills it in experiments
    UNIQUE (run_id, ports)
) STRICT;

CREATE TABLE port_set_members (
    set_id INTEGER NOT NULL REFERENCES port_sets,
    port   TEXT NOT NULL, -- such as FP0
    PRIMARY KEY (set_id, port)
) STRICT, WITHOUT ROWID;

-- How many of a form's uops go to a set.
CREATE TABLE form_port_sets (
    form_id INTEGER NOT NULL REFERENCES forms,
    set_id  INTEGER NOT NULL REFERENCES port_sets,
    uops    INTEGER NOT NULL,
    PRIMARY KEY (form_id, set_id)
) STRICT, WITHOUT ROWID;

-- The port solver's conclusion for a form.
CREATE TABLE form_ports (
    form_id    INTEGER PRIMARY KEY REFERENCES forms,
    ports      TEXT, -- empty for a form that needs no port
    uops       REAL, -- dispatch slots
    method     TEXT NOT NULL CHECK (method IN ('counted', 'inferred')),
    predicted  REAL, -- the throughput that ports and slots allow
    bottleneck TEXT,
    reason     TEXT  -- why `ports` is NULL
) STRICT;
