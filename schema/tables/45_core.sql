-- A figure that belongs to no instruction, and how to read it from its curve. The planner adds it.
CREATE TABLE core_recipes (
    run_id     INTEGER NOT NULL REFERENCES runs,
    name       TEXT NOT NULL,
    position   INTEGER NOT NULL, -- in listings
    experiment TEXT NOT NULL,
    unit       TEXT NOT NULL,
    method     TEXT NOT NULL, -- least, greatest, rate, excess, test, knee, capacity or curve
    parameter  REAL,          -- of a test or a knee: a ratio
    x_unit     TEXT NOT NULL,
    x_step     INTEGER,       -- the solver may ask for any multiple of it
    if_flat    TEXT,          -- what it means if the curve has no knee
    ceiling    TEXT,          -- a fact that this one's experiment cannot see beyond
    problem    TEXT,          -- why this CPU cannot run it
    PRIMARY KEY (run_id, name)
) STRICT, WITHOUT ROWID;

-- A job's place on a fact's curve. Several jobs may measure one point.
CREATE TABLE core_jobs (
    job_id      INTEGER PRIMARY KEY REFERENCES job_rows,
    fact        TEXT NOT NULL,
    is_baseline INTEGER NOT NULL, -- on the curve that the fact's own is compared with
    x           INTEGER NOT NULL,
    scale       REAL NOT NULL -- from the job's cycles to the curve's
) STRICT;

-- What the solver makes of each point's jobs, and how many more it wants.
CREATE TABLE core_points (
    run_id      INTEGER NOT NULL REFERENCES runs,
    fact        TEXT NOT NULL,
    is_baseline INTEGER NOT NULL,
    x           INTEGER NOT NULL,
    cycles      REAL,
    low         REAL,
    high        REAL,
    readings    INTEGER NOT NULL, -- jobs that settled
    wanted      INTEGER NOT NULL,
    PRIMARY KEY (run_id, fact, is_baseline, x)
) STRICT, WITHOUT ROWID;

-- A fact has a row once its measuring is over.
CREATE TABLE core_facts (
    run_id INTEGER NOT NULL REFERENCES runs,
    name   TEXT NOT NULL,
    value  REAL,
    unit   TEXT NOT NULL,
    status TEXT NOT NULL CHECK (status IN ('ok', 'unstable', 'failed')),
    reason TEXT,
    PRIMARY KEY (run_id, name),
    CHECK ((value IS NULL) = (status = 'failed') AND (status = 'ok' OR reason IS NOT NULL))
) STRICT, WITHOUT ROWID;
