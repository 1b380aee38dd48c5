-- Jobs are most of a database, so they are stored tightly. Read them through the views `jobs`,
-- `snippets` and `samples`. The first three tables are shared by all jobs and runs.

-- The bytes of a body, or of the registers and memory to start from. The ISA defines both.
CREATE TABLE contents (
    id   INTEGER PRIMARY KEY,
    hash INTEGER NOT NULL,
    size INTEGER NOT NULL,
    data BLOB NOT NULL -- compressed if it is shorter than `size`: sqlar_uncompress(data, size)
) STRICT;
CREATE INDEX contents_by_hash ON contents (hash);

-- What surrounds a body.
CREATE TABLE loops (
    id            INTEGER PRIMARY KEY,
    setup         BLOB NOT NULL, -- runs once, before the loop
    rewind        BLOB NOT NULL, -- runs after the last copy of the body in each iteration
    unroll        INTEGER NOT NULL CHECK (unroll > 0), -- at most; slow bodies get fewer copies
    loop_register INTEGER, -- NULL counts in memory, and leaves every register to the body
    body_instructions   INTEGER, -- executed; NULL where that is not known
    rewind_instructions INTEGER NOT NULL,
    traits        INTEGER NOT NULL -- enum job_trait
) STRICT;
CREATE INDEX loops_by_content
    ON loops (unroll, body_instructions, traits, loop_register, setup, rewind, rewind_instructions);

CREATE TABLE job_names (
    id     INTEGER PRIMARY KEY,
    label  TEXT NOT NULL, -- which of its kind
    copies INTEGER NOT NULL CHECK (copies > 0), -- of what is measured, in the body
    UNIQUE (label, copies)
) STRICT;

-- A worker's hold on a batch of jobs. The id is the token that finishing them needs.
CREATE TABLE claims (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id     INTEGER NOT NULL REFERENCES runs,
    pid_space  TEXT NOT NULL, -- the boot, namespace and host in which the pid means something
    pid        INTEGER NOT NULL,
    pid_start  INTEGER NOT NULL, -- tells a process from a later one with its pid
    expires_at INTEGER NOT NULL
) STRICT;

-- SQLite stores 0, 1 and NULL in no bytes, so those are what a finished job mostly has.
CREATE TABLE job_rows (
    id             INTEGER PRIMARY KEY,
    run_id         INTEGER NOT NULL REFERENCES runs,
    form_id        INTEGER REFERENCES forms, -- NULL for a helper or a port discovery experiment
    pair_id        INTEGER REFERENCES pairs, -- for a latency chain
    kind           ANY NOT NULL, -- its name, or 0 for latency, 1 for ports and 2 for throughput
    data           TEXT, -- the class of the operand values; NULL for ordinary
    name_id        INTEGER NOT NULL REFERENCES job_names,
    state_id       INTEGER REFERENCES contents, -- these three are NULL for an imported job
    body_id        INTEGER REFERENCES contents,
    loop_id        INTEGER REFERENCES loops,
    step           INTEGER NOT NULL DEFAULT 0, -- 0 pending, 1 done, 2 running, 3 failed
    claim_id       INTEGER REFERENCES claims,
    attempts       INTEGER NOT NULL DEFAULT 0,
    sample_count   INTEGER NOT NULL DEFAULT 0, -- rejected ones too
    cycles         ANY, -- per copy: an integer is millionths
    spread         ANY, -- the interquartile range, likewise
    is_good        INTEGER,
    reason         TEXT, -- why it did not settle, if it is not good
    error          TEXT,
    packed_samples TEXT, -- schema/sample_packing.h describes them
    -- Their unit, per copy, is the job's first result. Whatever changes `cycles` keeps it here.
    first_cycles   INTEGER,
    sample_unit    INTEGER AS (coalesce(first_cycles,
                                        iif(typeof(cycles) = 'integer' AND cycles > 0, cycles, NULL)))
) STRICT;
CREATE INDEX jobs_pending ON job_rows (run_id, attempts) WHERE step = 0;
CREATE INDEX jobs_failed ON job_rows (run_id) WHERE step = 3;
CREATE INDEX jobs_claimed ON job_rows (claim_id) WHERE claim_id IS NOT NULL;
CREATE INDEX jobs_by_form ON job_rows (form_id);
CREATE INDEX jobs_by_run ON job_rows (run_id);

-- The few samples that cannot be packed, or were rejected later. A row here overrides the packed one.
CREATE TABLE whole_samples (
    job_id           INTEGER NOT NULL REFERENCES job_rows,
    sample           INTEGER NOT NULL,
    cycles           REAL, -- per body
    context_switches INTEGER NOT NULL,
    page_faults      INTEGER NOT NULL,
    drift_ppm        INTEGER NOT NULL, -- of the core clock, across the sample
    probe_ppm        INTEGER NOT NULL, -- millionths of a cycle per instruction of the probe, beside the sample
    rejected_reason  TEXT,
    PRIMARY KEY (job_id, sample)
) STRICT, WITHOUT ROWID;

-- The perf events that a run reads.
CREATE TABLE events (
    run_id   INTEGER NOT NULL REFERENCES runs,
    position INTEGER NOT NULL,
    event    TEXT NOT NULL, -- as it was spelled
    identity TEXT NOT NULL, -- the same for every spelling; pair two runs' events by this
    role     TEXT NOT NULL CHECK (role IN ('cycles', 'validation', 'uops', 'port', 'user')),
    port     TEXT,
    resource INTEGER NOT NULL, -- the position of the first of the events that it is summed with
    counter  INTEGER NOT NULL, -- its index in sample_counts.counts; one for each identity
    PRIMARY KEY (run_id, position)
) STRICT, WITHOUT ROWID;

-- What the counters read in a sample. A run without events has no rows here.
CREATE TABLE sample_counts (
    job_id INTEGER NOT NULL REFERENCES job_rows,
    sample INTEGER NOT NULL,
    bodies INTEGER NOT NULL, -- how many executions of the body the counts cover
    counts TEXT NOT NULL,    -- JSON: an array with null for each counter that was not read
    PRIMARY KEY (job_id, sample)
) STRICT, WITHOUT ROWID;

-- The median of each measured resource, per body. `job_counts` is the view to read.
CREATE TABLE job_medians (
    job_id   INTEGER NOT NULL REFERENCES job_rows,
    resource INTEGER NOT NULL,
    value    REAL NOT NULL,
    PRIMARY KEY (job_id, resource)
) STRICT, WITHOUT ROWID;
