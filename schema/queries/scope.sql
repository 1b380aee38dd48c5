-- name: create
CREATE TEMP TABLE IF NOT EXISTS scope (
    form_id       INTEGER PRIMARY KEY, -- in the run that `figure_ranks` puts first
    cpu           INTEGER NOT NULL,    -- the newest run of its CPU
    latency_id    INTEGER NOT NULL,    -- the same form in the run that it puts first for each figure
    throughput_id INTEGER NOT NULL,
    ports_id      INTEGER NOT NULL
);

-- name: clear
DELETE FROM scope;

-- name: has_results
SELECT EXISTS (SELECT 1 FROM scope JOIN form_results USING (form_id) WHERE status NOTNULL);

-- name: unfinished_run
SELECT id, version = ?1 FROM runs
WHERE finished_at IS NULL
  AND EXISTS (SELECT 1 FROM scope CROSS JOIN forms ON forms.id IN (latency_id, throughput_id, ports_id)
              WHERE +run_id = runs.id)
ORDER BY id DESC LIMIT 1;

-- name: fill
-- A run of core facts alone has no forms.
WITH with_forms AS (SELECT * FROM runs WHERE EXISTS (SELECT 1 FROM forms WHERE run_id = runs.id)),
covered AS MATERIALIZED (
    SELECT id, first_value(id) OVER (PARTITION BY cpu_signature, cpu_model
                                     ORDER BY kind = 'measure', started_at DESC, id DESC) AS cpu
    FROM with_forms
    WHERE CASE
              WHEN ?1 IS NOT NULL THEN id = ?1
              WHEN kind = 'measure' THEN ?2
              ELSE kind = 'sweep' OR NOT EXISTS (SELECT 1 FROM with_forms WHERE kind = 'sweep')
          END
)
INSERT INTO scope
SELECT max(form_rank) % (1 << 40), cpu, coalesce(max(latency_rank), max(form_rank)) % (1 << 40),
       coalesce(max(throughput_rank), max(form_rank)) % (1 << 40),
       coalesce(max(ports_rank), max(form_rank)) % (1 << 40)
FROM covered CROSS JOIN figure_ranks ON run_id = covered.id
GROUP BY form, cpu;

-- name: create_facts
CREATE TEMP TABLE IF NOT EXISTS scope_facts (cpu, run_id, name, value, unit, status, reason);

-- name: clear_facts
DELETE FROM scope_facts;

-- name: fill_facts
-- A CPU without forms is known by the newest run that has facts of it.
WITH facts AS MATERIALIZED (
    SELECT run_id, name, value, unit, status, reason FROM latest_core_facts WHERE ?1 IS NULL
    UNION ALL
    SELECT run_id, name, value, unit, status, reason FROM core_facts WHERE run_id = ?1
),
with_forms AS MATERIALIZED (SELECT * FROM runs WHERE id IN (SELECT cpu FROM scope))
INSERT INTO scope_facts
SELECT coalesce(with_forms.id, first_value(run_id) OVER (PARTITION BY cpu_signature, cpu_model
                                                         ORDER BY runs.started_at DESC, run_id DESC)),
       facts.*
FROM facts JOIN runs ON runs.id = run_id LEFT JOIN with_forms USING (cpu_signature, cpu_model);

-- name: has_facts
SELECT count(*) FROM scope_facts;

-- name: create_cpus
CREATE TEMP VIEW IF NOT EXISTS scope_cpus AS SELECT cpu FROM scope UNION SELECT cpu FROM scope_facts;

-- name: create_summary
CREATE TEMP VIEW IF NOT EXISTS scope_summary AS
SELECT scope.*, forms.run_id, forms.form, forms.mnemonic, forms.isa, forms.category, forms.encoding,
       forms.assembly, forms.operands, forms.skip_reason, forms.is_x87, forms.is_branch,
       CASE
           WHEN 'failed' IN (latency.latency_status, throughput.throughput_status, ports.ports_status)
               THEN 'failed'
           WHEN 'unstable' IN (latency.latency_status, throughput.throughput_status, ports.ports_status)
               THEN 'unstable'
           ELSE coalesce(latency.latency_status, throughput.throughput_status, ports.ports_status,
                         results.status)
       END AS status,
       latency.latency_min, latency.latency_max, throughput.throughput, ports.uops, ports.ports,
       latency.latency_status, throughput.throughput_status, ports.ports_status,
       latency.latency_reason, throughput.throughput_reason, ports.ports_reason,
       coalesce(results.note, forms.note) AS note, runs.uarch, runs.cpu_model, runs.microcode,
       runs.host, runs.core_type, runs.ssbd, runs.cpu_label
FROM scope
CROSS JOIN forms ON forms.id = scope.form_id
CROSS JOIN runs ON runs.id = forms.run_id
LEFT JOIN form_results AS results ON results.form_id = scope.form_id
LEFT JOIN form_results AS latency ON latency.form_id = latency_id
LEFT JOIN form_results AS throughput ON throughput.form_id = throughput_id
LEFT JOIN form_results AS ports ON ports.form_id = ports_id;
