-- One sweep, `measure` call or import.
CREATE TABLE runs (
    id            INTEGER PRIMARY KEY,
    uid           TEXT NOT NULL UNIQUE DEFAULT (lower(hex(randomblob(16)))), -- survives a merge
    kind          TEXT NOT NULL CHECK (kind IN ('sweep', 'measure', 'import')),
    uarch         TEXT NOT NULL, -- LLVM's name for the CPU
    cpu_model     TEXT NOT NULL,
    cpu_signature TEXT NOT NULL, -- vendor:family:model:stepping[:core type]
    core_type     TEXT,          -- on a hybrid CPU
    microcode     TEXT,
    kernel        TEXT,
    hypervisor    TEXT,
    host          TEXT,
    meter         TEXT NOT NULL,
    meter_reason  TEXT,
    settings      TEXT NOT NULL DEFAULT '{}', -- JSON: what was asked for
    version       TEXT NOT NULL,              -- of opsweep
    started_at    TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')),
    finished_at   TEXT,
    stage         INTEGER NOT NULL DEFAULT 0, -- how many of the planner's stages are planned
    quiet_probe   REAL -- cycles per no-op with the core to ourselves
) STRICT;

-- An instruction form, or in a `measure` run a snippet.
CREATE TABLE forms (
    id          INTEGER PRIMARY KEY,
    run_id      INTEGER NOT NULL REFERENCES runs,
    form        TEXT NOT NULL,
    mnemonic    TEXT,
    isa         TEXT,
    category    TEXT,
    encoding    TEXT, -- hexadecimal: one instance of the form
    assembly    TEXT, -- that instance
    operands    TEXT, -- JSON: name, type and access of each
    capstone    TEXT CHECK (capstone IN ('agrees', 'differs', 'unknown')),
    skip_reason TEXT, -- why it was not run
    note        TEXT, -- what to know when reading its numbers
    trapped     TEXT, -- by a hypervisor: 'always', or 'sometimes' for the solver to decide
    UNIQUE (form, run_id)
) STRICT;
CREATE INDEX forms_by_run ON forms (run_id);
