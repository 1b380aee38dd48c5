-- name: forms
-- ?1 is the normalised pattern, ?3 the text as typed and ?4 a JSON array of further names. For each
-- CPU and name, the runs that `latest` takes its figures from. The literal start of the pattern
-- lets the index narrow the search.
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
chosen AS (
    SELECT max(form_rank) AS form_rank, max(latency_rank) AS latency_rank,
           max(throughput_rank) AS throughput_rank, max(ports_rank) AS ports_rank
    FROM matches CROSS JOIN figure_ranks ON form_id = matches.id
    WHERE run_id = coalesce(?2, run_id)
    GROUP BY form, cpu_signature, cpu_model
)
SELECT forms.id, form
FROM chosen CROSS JOIN forms ON forms.id IN (form_rank % (1 << 40), latency_rank % (1 << 40),
                                             throughput_rank % (1 << 40), ports_rank % (1 << 40))
ORDER BY form, run_id;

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
       (SELECT group_concat(DISTINCT rank) FROM model_faults AS fault
        WHERE (fault.model_form_id, fault.metric) = (entry.id, result.metric)) AS finding,
       coalesce(reason, 'only ' || condition) AS reason
FROM forms CROSS JOIN models
CROSS JOIN model_forms AS entry ON (entry.model_id, entry.form, entry.run_id) = (models.id, forms.form, forms.run_id)
CROSS JOIN model_verdicts AS result ON model_form_id = entry.id
WHERE forms.id = ?1 AND measured IS NOT NULL AND problem IS NULL
ORDER BY models.id, instr('latency throughput uops ports idiom elimination false-dependency', result.metric);

-- name: counts
SELECT jobs.id AS job, jobs.kind, event, value
FROM jobs CROSS JOIN job_counts ON job_counts.job_id = jobs.id
WHERE jobs.form_id = ?1 AND jobs.id IN (SELECT job_id FROM form_throughputs WHERE form_id = ?1);

-- name: rows
SELECT summary.* FROM json_each('[' || ?1 || ']') AS chosen
JOIN forms ON forms.id = chosen.value
JOIN summary USING (form, run_id)
ORDER BY chosen.key;

-- name: lines
-- A line for each name and CPU among the forms ?1, each figure from the run that ranks first for it.
WITH chosen AS (
    SELECT form, min(listed.key) AS position, max(form_rank) % (1 << 40) AS form_id,
           coalesce(max(latency_rank), max(form_rank)) % (1 << 40) AS latency_id,
           coalesce(max(throughput_rank), max(form_rank)) % (1 << 40) AS throughput_id,
           coalesce(max(ports_rank), max(form_rank)) % (1 << 40) AS ports_id
    FROM json_each('[' || ?1 || ']') AS listed CROSS JOIN figure_ranks ON form_id = listed.value
    GROUP BY form, cpu_signature, cpu_model
)
SELECT chosen.form, uarch || ' (run ' || run_id || substr(cpu_label, length(cpu_model) + 1) || ')' AS cpu,
       iif(l.latency_min IS NULL, NULL,
           printf(iif(l.latency_max - l.latency_min < 0.1, '%.2f', '%.2f to %.2f'), l.latency_min,
                  l.latency_max)) AS latency,
       iif(t.throughput IS NULL, NULL, printf('%.2f', t.throughput)) AS throughput,
       iif(p.uops IS NULL, NULL, coalesce(uops_bound || ' ', '') || printf('%.3g', p.uops)) AS uops,
       coalesce(p.ports, iif(form_ports.ports = '' AND contradiction IS NULL, 'none', NULL)) AS ports,
       CASE WHEN 'failed' IN (l.latency_status, t.throughput_status, p.ports_status) THEN 'failed'
            WHEN 'unstable' IN (l.latency_status, t.throughput_status, p.ports_status) THEN 'unstable'
            ELSE coalesce(l.latency_status, t.throughput_status, p.ports_status, whole.status,
                          'not measured yet')
       END || coalesce(': ' || skip_reason, '') AS status,
       count(*) OVER () > count(*) OVER (PARTITION BY cpu_signature, cpu_model) AS has_several_cpus
FROM chosen
CROSS JOIN forms ON forms.id = chosen.form_id
CROSS JOIN runs ON runs.id = run_id
LEFT JOIN form_results AS whole ON whole.form_id = chosen.form_id
LEFT JOIN form_results AS l ON l.form_id = latency_id
LEFT JOIN form_results AS t ON t.form_id = throughput_id
LEFT JOIN form_results AS p ON p.form_id = ports_id
LEFT JOIN form_ports ON form_ports.form_id = ports_id
ORDER BY position;

-- name: facts
-- Beside each figure stands its status, unless that is ok, and its reason.
SELECT forms.form,
       forms.run_id || ' on ' || cpu_label || ' (' || uarch || '), ' || meter || ' meter'
       || iif(finished_at IS NULL, ', unfinished', '') AS run,
       iif(check_error IS NULL, NULL,
           printf('the run predicted unseen mixes with a mean error of %.1f%%', check_error))
           AS "self-check",
       assembly || '  [' || encoding || ']' AS example,
       forms.isa AS "ISA set",
       coalesce(status, 'not measured yet') AS status,
       coalesce(iif(latency_min IS NULL, NULL,
                    printf(iif(latency_max - latency_min < 0.1, '%.2f', '%.2f to %.2f'), latency_min,
                           latency_max)),
                iif(latency_reason IS NULL, NULL, 'unknown'))
       || coalesce(' (' || coalesce(nullif(latency_status, 'ok') || ': ', '') || latency_reason || ')', '')
           AS latency,
       iif(throughput IS NULL, iif(throughput_reason IS NULL, NULL, 'unknown'), printf('%.2f', throughput))
       || coalesce(' (' || coalesce(nullif(throughput_status, 'ok') || ': ', '') || throughput_reason || ')',
                   '') AS throughput,
       iif(summary.uops IS NULL, NULL, coalesce(uops_bound || ' ', '') || printf('%.3g', summary.uops))
       || coalesce(' (' || nullif(ports_status, 'ok') || ')', '') AS uops,
       coalesce(summary.ports,
                iif(form_ports.ports = '' AND contradiction IS NULL, 'none',
                    iif(ports_reason IS NULL, NULL, 'unknown')))
       || coalesce(' (' || coalesce(nullif(ports_status, 'ok') || ': ', '') || ports_reason || ')', '')
           AS ports,
       bottleneck || iif(predicted IS NULL, '',
                         printf('; ports and dispatch allow %.2f', predicted)) AS bottleneck,
       (SELECT 'with one register as ' || group_concat(source, ' or ') || ', it waits for no input'
        FROM (SELECT DISTINCT source FROM pairs WHERE form_id = forms.id AND is_idiom)) AS idiom,
       (SELECT group_concat(printf('a latency of %.0f with %s', cycles, data), '; ')
        FROM (SELECT data, max(cycles) AS cycles FROM pairs
              WHERE form_id = forms.id AND (data = 'subnormal' OR data GLOB '*=[0-9]') AND NOT through_memory
              GROUP BY data)
        WHERE cycles > latency_max + 1) AS "but",
       summary.note
FROM forms
JOIN runs ON runs.id = forms.run_id
JOIN summary USING (form, run_id)
LEFT JOIN form_ports ON form_id = forms.id
WHERE forms.id = ?1;

-- name: instruments
-- Where a figure is in doubt: the means of measuring for which the run found no fit candidate.
SELECT role, candidate, reading, reason
FROM forms CROSS JOIN form_results ON form_id = forms.id
CROSS JOIN instruments ON instruments.run_id = forms.run_id
WHERE forms.id = ?1 AND status = 'unstable'
  AND role NOT IN (SELECT role FROM instruments WHERE run_id = forms.run_id AND is_chosen)
ORDER BY role, candidate;

-- name: throughputs
SELECT data, cycles, spread, quality, variant, reason
FROM forms JOIN throughputs USING (form, run_id) WHERE forms.id = ?1
ORDER BY data != 'ordinary', data;

-- name: latencies
SELECT source, destination, data, iif(is_upper_bound AND cycles NOTNULL, 'at most', NULL) AS bound,
       cycles, spread, quality, reason
FROM forms JOIN latencies USING (form, run_id) WHERE forms.id = ?1;

-- name: idioms
SELECT idioms.operands, CAST(uops AS INTEGER) AS uops, iif(ports = '', 'none', ports) AS ports, status, reason
FROM forms JOIN idioms USING (form, run_id) WHERE forms.id = ?1;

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
       (SELECT sqlar_uncompress(data, size) FROM contents WHERE id = body_id), setup, rewind
FROM jobs
JOIN snippets ON snippets.job_id = jobs.id
LEFT JOIN pairs ON pairs.id = jobs.pair_id
WHERE jobs.form_id = ?1
  AND (jobs.state = 'failed' OR jobs.id = pairs.job_id
       OR jobs.id IN (SELECT job_id FROM form_throughputs WHERE form_id = ?1))
ORDER BY kind DESC, pairs.id, jobs.id;
