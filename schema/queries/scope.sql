-- name: create
CREATE TEMP TABLE IF NOT EXISTS scope (
    form_id       INTEGER PRIMARY KEY, -- in the newest run that measured anything of it
    cpu           INTEGER NOT NULL,    -- the newest run of its CPU
    latency_id    INTEGER NOT NULL,    -- the same form in the newest run that measured each metric
    throughput_id INTEGER NOT NULL,
    ports_id      INTEGER NOT NULL
);

-- name: clear
DELETE FROM scope;

-- name: has_results
SELECT EXISTS (SELECT 1 FROM scope JOIN form_results USING (form_id) WHERE status NOTNULL);

-- name: unfinished_run
SELECT max(id) FROM runs
WHERE finished_at IS NULL
  AND EXISTS (SELECT 1 FROM forms JOIN scope ON form_id = forms.id WHERE run_id = runs.id);

-- name: fill
-- A key is the run's place in time above the form's id, so that max() finds the newest id.
WITH ordered AS MATERIALIZED (
    SELECT id, row_number() OVER (ORDER BY started_at, id) << 40 AS age,
           first_value(id) OVER (PARTITION BY cpu_signature, cpu_model
                                 ORDER BY kind = 'measure', started_at DESC, id DESC) AS cpu
    FROM runs
    WHERE CASE
              WHEN ?1 IS NOT NULL THEN id = ?1
              WHEN kind = 'measure' THEN ?2
              ELSE kind = 'sweep' OR NOT EXISTS (SELECT 1 FROM runs WHERE kind = 'sweep')
          END
),
newest AS (
    SELECT cpu,
           coalesce(max(age + forms.id) FILTER (WHERE status IN ('ok', 'unstable')),
                    max(age + forms.id)) AS anything,
           max(age + forms.id) FILTER (WHERE latency_min IS NOT NULL) AS latency,
           max(age + forms.id) FILTER (WHERE throughput IS NOT NULL) AS throughput,
           max(age + forms.id) FILTER (WHERE ports IS NOT NULL OR uops IS NOT NULL) AS ports
    FROM ordered
    CROSS JOIN forms ON forms.run_id = ordered.id
    LEFT JOIN form_results ON form_id = forms.id
    GROUP BY form, cpu
)
INSERT INTO scope
SELECT anything % (1 << 40), cpu, coalesce(latency, anything) % (1 << 40),
       coalesce(throughput, anything) % (1 << 40), coalesce(ports, anything) % (1 << 40)
FROM newest;

-- name: create_summary
CREATE TEMP VIEW IF NOT EXISTS scope_summary AS
SELECT scope.*, forms.run_id, forms.form, forms.mnemonic, forms.isa, forms.category, forms.encoding,
       forms.assembly, forms.operands, forms.skip_reason, results.status, latency.latency_min,
       latency.latency_max, throughput.throughput, ports.uops, ports.ports,
       coalesce(results.note, forms.note) AS note, runs.uarch, runs.cpu_model, runs.microcode,
       runs.host
FROM scope
CROSS JOIN forms ON forms.id = scope.form_id
CROSS JOIN runs ON runs.id = forms.run_id
LEFT JOIN form_results AS results ON results.form_id = scope.form_id
LEFT JOIN form_results AS latency ON latency.form_id = latency_id
LEFT JOIN form_results AS throughput ON throughput.form_id = throughput_id
LEFT JOIN form_results AS ports ON ports.form_id = ports_id;
