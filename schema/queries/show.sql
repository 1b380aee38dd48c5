-- name: forms
-- ?1 is the normalised pattern, ?3 the text as typed and ?4 a JSON array of further names. For each
-- CPU and name, the newest run that has a result wins, and so does any older one that has a metric
-- which the newer lack. The literal start of the pattern lets the index narrow the search.
WITH wanted AS (
    SELECT replace(?1, '[', '[[]') AS pattern,
           substr(?1, 1, min(instr(?1 || '*', '*'), instr(?1 || '?', '?')) - 1) AS start
),
prefixes (prefix) AS (VALUES (''), ('{evex} '), ('lock '), ('rep '), ('repe '), ('repne ')),
matches AS (
    SELECT forms.id FROM wanted, prefixes CROSS JOIN forms
    WHERE form >= prefix || start AND form < prefix || start || char(127)
      AND (form GLOB pattern OR mnemonic GLOB pattern OR form GLOB pattern || ' [[]*')
    UNION
    SELECT id FROM forms WHERE form = ?3
    UNION
    SELECT forms.id FROM json_each(?4) CROSS JOIN forms ON forms.form = json_each.value
),
ranked AS (
    SELECT forms.id, form, run_id,
           count(*) OVER newer = 1
           OR (latency_min NOTNULL AND count(latency_min) OVER newer = 1)
           OR (throughput NOTNULL AND count(throughput) OVER newer = 1)
           OR (ports NOTNULL AND count(ports) OVER newer = 1) AS is_shown
    FROM matches
    JOIN forms USING (id)
    JOIN runs ON runs.id = forms.run_id
    LEFT JOIN form_results ON form_id = forms.id
    WHERE runs.id = coalesce(?2, runs.id)
    WINDOW newer AS (PARTITION BY form, cpu_signature
                     ORDER BY status IN ('ok', 'unstable') IS TRUE DESC, started_at DESC, runs.id DESC)
)
SELECT id FROM ranked WHERE is_shown ORDER BY form, run_id;

-- name: llvm_names
-- The forms of the opcodes and classes that match ?1, which may be a class as `compare` shortens it.
WITH wanted AS (
    SELECT lower(replace(replace(?1, '[', '[[]'), '...', '*')) AS pattern,
           substr(?1, 1, min(instr(?1 || '*', '*'), instr(?1 || '?', '?')) - 1) AS start
)
SELECT json_group_array(form) FROM (
    SELECT form FROM wanted CROSS JOIN model_forms
    WHERE llvm_opcode >= start AND llvm_opcode < start || char(127) AND lower(llvm_opcode) GLOB pattern
    UNION
    SELECT form FROM wanted CROSS JOIN model_classes AS class CROSS JOIN model_forms ON class_id = class.id
    WHERE name LIKE replace(start, '...', '') || '%' AND lower(name) GLOB pattern);

-- name: has_models
SELECT count(*) FROM models;

-- name: models
SELECT label AS model, llvm_opcode AS opcode, brief AS class, latency, throughput, uops,
       coalesce(problem, caveat) AS note
FROM forms CROSS JOIN models
CROSS JOIN model_forms AS entry ON (entry.model_id, entry.form, entry.run_id) = (models.id, forms.form, forms.run_id)
LEFT JOIN model_classes AS class ON class.id = class_id
WHERE forms.id = ?1;

-- name: verdicts
SELECT label AS model, result.metric, detail,
       iif(typeof(measured) = 'real', printf('%.2f', measured), measured) AS measured,
       iif(typeof(modelled) = 'real', printf('%.2f', modelled), modelled) AS modelled, verdict,
       iif(verdict = 'differs', rank, NULL) AS finding, reason
FROM forms CROSS JOIN models
CROSS JOIN model_forms AS entry ON (entry.model_id, entry.form, entry.run_id) = (models.id, forms.form, forms.run_id)
CROSS JOIN model_verdicts AS result ON model_form_id = entry.id
LEFT JOIN model_groups AS finding ON (finding.class_id, finding.metric) = (entry.class_id, result.metric)
WHERE forms.id = ?1 AND measured IS NOT NULL AND problem IS NULL
ORDER BY models.id, instr('latency throughput uops ports', result.metric);

-- name: counts
SELECT jobs.id AS job, jobs.kind, event, value
FROM jobs CROSS JOIN job_counts ON job_counts.job_id = jobs.id
WHERE jobs.form_id = ?1 AND jobs.id IN (SELECT job_id FROM form_throughputs WHERE form_id = ?1);

-- name: rows
SELECT summary.* FROM json_each('[' || ?1 || ']') AS chosen
JOIN forms ON forms.id = chosen.value
JOIN summary USING (form, run_id)
ORDER BY chosen.key;

-- name: facts
SELECT forms.form,
       forms.run_id || ' on ' || cpu_model || ' (' || uarch || '), ' || meter || ' meter' AS run,
       assembly || '  [' || encoding || ']' AS example,
       forms.isa AS "ISA set",
       coalesce(status, 'not measured yet') AS status,
       iif(latency_min IS NULL, NULL,
           printf(iif(latency_max - latency_min < 0.1, '%.2f', '%.2f to %.2f'), latency_min,
                  latency_max)) AS latency,
       iif(throughput IS NULL, NULL, printf('%.2f', throughput)) AS throughput,
       iif(summary.uops IS NULL, NULL, printf('%.3g', summary.uops)) AS uops,
       coalesce(nullif(form_ports.ports, ''), iif(form_ports.ports = '', 'none', NULL),
                'unknown: ' || form_ports.reason) AS ports,
       bottleneck || iif(predicted IS NULL, '',
                         printf('; ports and dispatch allow %.2f', predicted)) AS bottleneck,
       summary.note
FROM forms
JOIN runs ON runs.id = forms.run_id
JOIN summary USING (form, run_id)
LEFT JOIN form_ports ON form_id = forms.id
WHERE forms.id = ?1;

-- name: throughputs
SELECT data, cycles, spread, quality, variant, reason
FROM forms JOIN throughputs USING (form, run_id) WHERE forms.id = ?1
ORDER BY data != 'ordinary', data;

-- name: latencies
SELECT source, destination, data, iif(is_upper_bound AND cycles NOTNULL, 'at most', NULL) AS bound,
       cycles, spread, quality, reason
FROM forms JOIN latencies USING (form, run_id) WHERE forms.id = ?1;

-- name: failures
SELECT NULL AS job, skip_reason AS reason FROM forms WHERE id = ?1 AND skip_reason IS NOT NULL
UNION ALL
SELECT id, error FROM jobs WHERE form_id = ?1 AND state = 'failed';

-- name: code
-- The jobs that gave a result, and those that failed.
SELECT printf('job %d: %s%s%s, %d %s in the body', jobs.id, kind,
              ' ' || source || ' -> ' || destination,
              iif(jobs.data = 'ordinary', '', ' (' || jobs.data || ')'), copies,
              iif(copies = 1, 'copy', 'copies')),
       body, setup, rewind
FROM jobs
JOIN snippets ON snippets.job_id = jobs.id
LEFT JOIN pairs ON pairs.id = jobs.pair_id
WHERE jobs.form_id = ?1
  AND (jobs.state = 'failed' OR jobs.id = pairs.job_id
       OR jobs.id IN (SELECT job_id FROM form_throughputs WHERE form_id = ?1))
ORDER BY kind DESC, pairs.id, jobs.id;
