-- name: forms
-- ?1 is the normalised pattern and ?3 the text as typed. For each CPU and name, the newest run that
-- has a result wins. The literal start of the pattern lets the index narrow the search.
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
)
SELECT forms.id, max((status IN ('ok', 'unstable') IS TRUE) || started_at || printf('%9d', runs.id))
FROM matches
JOIN forms USING (id)
JOIN runs ON runs.id = forms.run_id
LEFT JOIN form_results ON form_id = forms.id
WHERE runs.id = coalesce(?2, runs.id)
GROUP BY form, cpu_signature
ORDER BY form, runs.id;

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
