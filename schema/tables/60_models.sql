-- One scheduling model of one LLVM, compared with the results of one CPU. What hangs from it names
-- forms by run and name, so that it can be merged into a database that already has those runs.
CREATE TABLE models (
    id             INTEGER PRIMARY KEY,
    run_id         INTEGER NOT NULL REFERENCES runs, -- the newest of the runs compared
    label          TEXT NOT NULL,
    mcpu           TEXT NOT NULL,
    llvm_version   TEXT NOT NULL,
    llvm_bin       TEXT NOT NULL,
    dispatch_width INTEGER NOT NULL,
    created_at     TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')),
    changed_by     TEXT, -- the name of the file given to --td or --patch
    usage          TEXT, -- the code whose use of each form ranks the findings
    note           TEXT, -- what to know before acting on them
    UNIQUE (run_id, label)
) STRICT;

CREATE TABLE model_resources (
    model_id INTEGER NOT NULL REFERENCES models ON DELETE CASCADE,
    name     TEXT NOT NULL,
    members  TEXT, -- of a group, separated by ", "; NULL for a single unit
    port     TEXT, -- the measured port that the unit stands for
    PRIMARY KEY (model_id, name)
) STRICT, WITHOUT ROWID;

CREATE TABLE model_classes (
    id       INTEGER PRIMARY KEY,
    model_id INTEGER NOT NULL REFERENCES models ON DELETE CASCADE,
    name     TEXT NOT NULL,
    -- A class that lists its opcodes can have a name of thousands of characters.
    brief    TEXT NOT NULL,
    UNIQUE (model_id, name)
) STRICT;

-- What the model's tables say of a form.
CREATE TABLE model_forms (
    id          INTEGER PRIMARY KEY,
    model_id    INTEGER NOT NULL REFERENCES models ON DELETE CASCADE,
    run_id      INTEGER NOT NULL REFERENCES runs,
    form        TEXT NOT NULL,
    llvm_opcode TEXT COLLATE NOCASE,
    class_id    INTEGER REFERENCES model_classes,
    assembly    TEXT, -- what llvm-mca was given
    latency     REAL,
    throughput  REAL,
    uops        REAL,
    pressure    TEXT, -- JSON: cycles on each unit
    caveat      TEXT, -- why its figures cannot be judged
    problem     TEXT, -- why it has no figures
    share       REAL NOT NULL DEFAULT 0, -- of the instructions in the model's `usage`
    UNIQUE (model_id, form)
) STRICT;
CREATE INDEX model_forms_by_opcode ON model_forms (llvm_opcode);
CREATE INDEX model_forms_by_class ON model_forms (class_id);

CREATE TABLE model_pairs (
    model_form_id INTEGER NOT NULL REFERENCES model_forms ON DELETE CASCADE,
    source        TEXT NOT NULL,
    destination   TEXT NOT NULL,
    data          TEXT NOT NULL,
    measured      REAL NOT NULL,
    is_upper_bound INTEGER NOT NULL,
    modelled      REAL,
    verdict       TEXT NOT NULL,
    reason        TEXT,
    shift         REAL NOT NULL DEFAULT 0, -- what the model's convention between register files adds
    PRIMARY KEY (model_form_id, source, destination, data)
) STRICT, WITHOUT ROWID;

CREATE TABLE model_verdicts (
    model_form_id INTEGER NOT NULL REFERENCES model_forms ON DELETE CASCADE,
    metric        TEXT NOT NULL,
    run_id        INTEGER NOT NULL REFERENCES runs, -- that measured this metric
    measured      ANY,
    modelled      ANY,
    verdict       TEXT NOT NULL,
    size          REAL, -- of a difference
    detail        TEXT, -- the operand pair, or the port that differs most
    reason        TEXT,
    condition     TEXT, -- under which alone the measured figure holds
    PRIMARY KEY (model_form_id, metric)
) STRICT, WITHOUT ROWID;

-- A finding: one cause of differences.
CREATE TABLE model_groups (
    model_id   INTEGER NOT NULL REFERENCES models ON DELETE CASCADE,
    rank       INTEGER NOT NULL,
    class_id   INTEGER REFERENCES model_classes, -- the example's
    metric     TEXT NOT NULL, -- in which the example differs, or a core fact's name
    score      REAL, -- cycles of error in 100 instructions of real code
    differing  INTEGER NOT NULL,
    agreeing   INTEGER NOT NULL,
    uncertain  INTEGER NOT NULL,
    advice     TEXT NOT NULL CHECK (advice IN ('edit', 'split')),
    example_id INTEGER REFERENCES model_forms, -- NULL for a core fact
    cause      TEXT NOT NULL,
    file       TEXT, -- of LLVM's sources, that is at fault
    condition  TEXT,
    classes    INTEGER NOT NULL,
    share      REAL, -- of its forms, together
    PRIMARY KEY (model_id, rank)
) STRICT, WITHOUT ROWID;
CREATE INDEX model_groups_by_class ON model_groups (class_id, metric);
CREATE INDEX model_groups_by_example ON model_groups (example_id);

-- What a finding has to do with one verdict. reports/model/faults.h describes the aspects.
CREATE TABLE model_faults (
    model_form_id INTEGER NOT NULL REFERENCES model_forms ON DELETE CASCADE,
    metric        TEXT NOT NULL,
    aspect        TEXT NOT NULL,
    operand       TEXT NOT NULL, -- or the stem of some units' names, or empty
    change        INTEGER NOT NULL, -- that mends it
    rank          INTEGER NOT NULL,
    pair          TEXT, -- that shows a fault of a latency, and its figures
    pair_measured REAL,
    pair_modelled REAL,
    PRIMARY KEY (model_form_id, metric, aspect, operand)
) STRICT, WITHOUT ROWID;
CREATE INDEX model_faults_by_rank ON model_faults (rank);
CREATE INDEX model_faults_of_units ON model_faults (operand, change, rank) WHERE aspect = 'units';

CREATE TABLE model_facts (
    model_id INTEGER NOT NULL REFERENCES models ON DELETE CASCADE,
    name     TEXT NOT NULL, -- as in core_facts
    measured REAL NOT NULL,
    modelled REAL,
    verdict  TEXT NOT NULL,
    reason   TEXT,
    PRIMARY KEY (model_id, name)
) STRICT, WITHOUT ROWID;
