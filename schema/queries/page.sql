-- The tables of the page's data. reports/page/data.js gives their types.

-- name: choose_models
-- For each CPU and label, the newest model that covers any of the page's runs.
CREATE TEMP TABLE page_models AS
WITH covered AS MATERIALIZED (
    SELECT DISTINCT run_id, cpu FROM scope CROSS JOIN forms ON forms.id = form_id
)
SELECT models.id, cpu, max(created_at) FROM models CROSS JOIN covered
WHERE EXISTS (SELECT 1 FROM model_forms WHERE (model_id, run_id) = (models.id, covered.run_id))
GROUP BY cpu, label;

-- name: cpus
SELECT id, uarch, cpu_label AS name, microcode, iif(?1, host, NULL) AS host, kernel, hypervisor, meter,
       substr(started_at, 1, 10) AS date, check_error AS checkError
FROM runs WHERE id IN scope_cpus ORDER BY started_at DESC;

-- name: instruments
SELECT run_id AS cpu, role, candidate, is_chosen AS isChosen, reading, reason FROM instruments
WHERE run_id IN scope_cpus ORDER BY run_id, role, is_chosen DESC, candidate;

-- name: facts
SELECT cpu, run_id AS run, name, value, facts.unit, status, reason,
       method IN ('knee', 'capacity') AS hasKnee, x_unit AS xUnit
FROM scope_facts AS facts LEFT JOIN core_recipes USING (run_id, name) ORDER BY cpu, position, name;

-- name: curves
SELECT cpu, fact, is_baseline AS isBaseline, x, cycles, low, high, readings
FROM scope_facts AS facts CROSS JOIN core_curves AS curve ON (curve.run_id, fact) = (facts.run_id, name)
ORDER BY cpu, fact, is_baseline, x;

-- name: forms
SELECT form_id AS id, cpu, run_id AS run, form AS name, isa, coalesce(status, 'pending') AS status,
       latency_min AS latencyMin, latency_max AS latencyMax, throughput, uops, ports,
       (SELECT uops_bound FROM form_ports WHERE form_id = ports_id) AS uopsBound,
       latency_status AS latencyStatus, throughput_status AS throughputStatus, ports_status AS portsStatus,
       latency_reason AS latencyReason, throughput_reason AS throughputReason, ports_reason AS portsReason,
       coalesce(note, skip_reason) AS note,
       assembly, encoding, (SELECT kind FROM runs WHERE id = run_id) = 'measure' AS isSnippet
FROM scope_summary AS summary;

-- name: pairs
SELECT scope.form_id AS form, source, destination, data, cycles, is_upper_bound AS isBound,
       through_memory AS isOfMemory, quality, reason, job_id AS job
FROM scope CROSS JOIN pairs ON pairs.form_id = latency_id;

-- name: throughputs
SELECT scope.form_id AS form, data, cycles, quality, reason, job_id AS job
FROM scope CROSS JOIN form_throughputs AS best ON best.form_id = throughput_id;

-- name: jobs
WITH wanted AS (
    SELECT job_id FROM scope CROSS JOIN pairs ON pairs.form_id = latency_id
    UNION ALL
    SELECT job_id FROM scope CROSS JOIN form_throughputs AS best ON best.form_id = throughput_id
)
SELECT jobs.id, copies, body
FROM wanted CROSS JOIN jobs ON jobs.id = wanted.job_id CROSS JOIN snippets ON snippets.job_id = jobs.id;

-- name: samples
-- The limit keeps SQLite from unpacking each sample once for the condition and once for the result.
SELECT round(cycles * 1000 / ?2), rejected_reason IS NOT NULL
FROM (SELECT cycles, rejected_reason FROM samples WHERE job_id = ?1 LIMIT -1)
WHERE abs(cycles) < 1e12;

-- name: forms_with_ports
-- Without port counters, the ports' names decide the pressure, so one form stands for a pattern.
WITH known AS MATERIALIZED (
    SELECT scope.form_id, form, run_id,
           iif(run_id IN (SELECT run_id FROM events WHERE role = 'port'), ports_id, ports) AS pattern
    FROM scope CROSS JOIN form_results ON form_results.form_id = ports_id
    CROSS JOIN forms ON forms.id = ports_id
    WHERE ports IS NOT NULL
)
SELECT group_concat(form_id), min(form), run_id FROM known GROUP BY run_id, pattern;

-- name: pressure
SELECT port, max(uops) FROM port_pressure WHERE form = ?1 AND run_id = ?2 AND uops > 0.005 GROUP BY port;

-- name: models
SELECT id, cpu, run_id AS run, label, mcpu, llvm_version AS version, usage, note FROM page_models JOIN models USING (id) ORDER BY id;

-- name: resources
SELECT model_id AS model, name, port FROM model_resources
WHERE model_id IN (SELECT id FROM page_models) AND port IS NOT NULL ORDER BY port;

-- name: classes
SELECT id, name FROM model_classes WHERE model_id IN (SELECT id FROM page_models);

-- name: modelled
SELECT id, model_id AS model, form, llvm_opcode AS opcode, class_id AS class, latency, problem
FROM model_forms WHERE model_id IN (SELECT id FROM page_models);

-- name: verdicts
SELECT entry.id AS entry, metric, measured, modelled, verdict, detail, reason, condition
FROM page_models CROSS JOIN model_forms AS entry ON model_id = page_models.id
CROSS JOIN model_verdicts ON model_form_id = entry.id
WHERE measured IS NOT NULL;

-- name: modelledPairs
SELECT entry.id AS entry, source, destination, data, modelled, verdict, reason
FROM page_models CROSS JOIN model_forms AS entry ON model_id = page_models.id
CROSS JOIN model_pairs ON model_form_id = entry.id
WHERE NOT is_upper_bound;

-- name: findings
SELECT model_id AS model, rank, class_id AS class, metric, score, differing, agreeing, advice,
       example_id AS example, cause, file, condition, classes
FROM model_groups WHERE model_id IN (SELECT id FROM page_models);

-- name: members
SELECT DISTINCT model_id AS model, entry.id AS entry, metric, rank
FROM page_models CROSS JOIN model_forms AS entry ON model_id = page_models.id
CROSS JOIN model_faults ON model_form_id = entry.id;

-- name: first_findings
SELECT model_id, rank, differing FROM model_groups WHERE model_id IN (SELECT id FROM page_models) AND rank <= ?1;
