-- One sweep, `measure` call or import.
CREATE TABLE runs (
    id            INTEGER PRIMARY KEY,
    uid           TEXT NOT NULL UNIQUE DEFAULT (lower(hex(randomblob(16)))), -- survives a merge
    kind          TEXT NOT NULL CHECK (kind IN ('sweep', 'measure', 'import')),
    uarch         TEXT NOT NULL, -- LLVM's name for the CPU
    cpu_model     TEXT NOT NULL,
    cpu_signature TEXT NOT NULL, -- vendor:family:model:stepping[:core type][:ssbd]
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
    quiet_probe   REAL, -- the sibling probe's reading with the core to ourselves
    check_error   REAL, -- of the sweep's predictions for mixes that it had not seen: mean, in percent
    ssbd          INTEGER, -- whether Speculative Store Bypass Disable was on; NULL if not recorded
    -- Gracemont or a successor, in a hybrid CPU or not. LLVM has no model of these.
    is_e_core     INTEGER AS (uarch IN ('gracemont', 'crestmont', 'skymont', 'darkmont', 'sierraforest',
                                        'grandridge', 'clearwaterforest')),
    cpu_label     TEXT AS (cpu_model || coalesce(', ' || core_type || ' cores', '')
                           || iif(ssbd, ', SSBD on', ''))
) STRICT;

-- A run's place among those that one `sweep --repeat` makes.
CREATE TABLE repeats (
    run_id INTEGER NOT NULL PRIMARY KEY REFERENCES runs,
    number INTEGER NOT NULL, -- from 1
    count  INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- What a sweep sets out to measure. The planner visits each for some rounds.
CREATE TABLE experiments (
    run_id      INTEGER NOT NULL REFERENCES runs,
    name        TEXT NOT NULL,
    figure      TEXT, -- latency, throughput or ports: what may change until it is over
    rounds_left INTEGER NOT NULL,
    PRIMARY KEY (run_id, name)
) STRICT, WITHOUT ROWID;

-- Each candidate that a run tried as a means of measuring, and what came of it.
CREATE TABLE instruments (
    run_id    INTEGER NOT NULL REFERENCES runs,
    role      TEXT NOT NULL, -- probe, filler, helper or blocker
    candidate TEXT NOT NULL,
    is_chosen INTEGER NOT NULL,
    reading   REAL, -- cycles for one copy
    reason    TEXT NOT NULL, -- why it was chosen, or was not
    PRIMARY KEY (run_id, role, candidate)
) STRICT, WITHOUT ROWID;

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
    -- JSON: the name, type, bits and access of each
    operands    TEXT AS (replace(replace(replace(replace(replace(brief_operands,
                         '<', '{"name":"'), '=', '","type":"'), '#', '","bits":'), '/', ',"access":"'),
                         '>', '"}')),
    capstone    TEXT CHECK (capstone IN ('agrees', 'differs', 'unknown')),
    skip_reason TEXT, -- why it was not run
    note        TEXT, -- what to know when reading its numbers
    trapped     TEXT, -- by a hypervisor: 'always', or 'sometimes' for the solver to decide
    -- Traits, so that queries and the solver need not know the ISA:
    is_x87      INTEGER NOT NULL DEFAULT 0, -- it works on a stack of registers
    is_branch   INTEGER NOT NULL DEFAULT 0,
    vector_bits INTEGER NOT NULL DEFAULT 0, -- of its widest vector register
    is_move     INTEGER NOT NULL DEFAULT 0, -- it moves data or does nothing, and so may need no port
    accesses    INTEGER NOT NULL DEFAULT 1, -- the most loads, and the most stores, that it can make
    brief_operands TEXT, -- a third as long: [<op1=gpr#64/rw>,<op2=memory#64/r>]; JSON will do too
    UNIQUE (form, run_id)
) STRICT;
CREATE INDEX forms_by_run ON forms (run_id);
