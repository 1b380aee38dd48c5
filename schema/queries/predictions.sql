-- name: create
CREATE TEMP TABLE IF NOT EXISTS predictions (
    form_id INTEGER PRIMARY KEY, cycles REAL, problem TEXT,
    trapped TEXT -- an instruction of it that a hypervisor may have carried out
);

-- name: clear
DELETE FROM predictions;

-- name: next
SELECT forms.id, encoding FROM forms CROSS JOIN form_results ON form_id = forms.id
WHERE run_id = ?1 AND forms.id > ?2 AND throughput > 0
ORDER BY forms.id LIMIT ?3;

-- name: add
INSERT INTO predictions (form_id, cycles, problem) VALUES (?1, ?2, ?3);

-- name: in_virtual_machine
SELECT form_id, encoding FROM predictions
CROSS JOIN forms ON forms.id = form_id CROSS JOIN runs ON runs.id = run_id
WHERE hypervisor IS NOT NULL AND problem IS NULL;

-- name: set_trapped
UPDATE predictions SET trapped = ?2 WHERE form_id = ?1;

-- name: result
SELECT cycles, problem FROM predictions WHERE form_id = ?1;

-- name: choose_run
-- Run ?1 if it is of users' code. Without ?1, the newest such run, preferring one of blocks, if ?2
-- asks for that or the database has no other results.
SELECT id, uarch FROM runs
WHERE kind = 'measure'
  AND iif(?1 IS NULL, ?2 OR NOT EXISTS (SELECT 1 FROM runs CROSS JOIN forms ON run_id = runs.id
                                        WHERE kind != 'measure'),
          id = ?1)
ORDER BY settings ->> 'blocks' IS NULL, started_at DESC, id DESC LIMIT 1;

-- name: create_errors
CREATE TEMP VIEW IF NOT EXISTS prediction_errors AS
SELECT line, form AS name, status, throughput AS measured, cycles AS predicted,
       iif(predictions.trapped IS NULL, 100 * (cycles - throughput) / throughput, NULL) AS error_percent,
       frequency, assembly,
       coalesce(problem, 'a hypervisor may trap its ' || predictions.trapped) AS problem
FROM predictions
CROSS JOIN forms ON forms.id = predictions.form_id
CROSS JOIN form_results ON form_results.form_id = forms.id
LEFT JOIN blocks ON blocks.form_id = forms.id;

-- name: errors
SELECT * FROM prediction_errors ORDER BY abs(error_percent) DESC NULLS LAST, line LIMIT ?1;

-- name: brief_errors
SELECT line, status, measured, predicted, error_percent, frequency,
       iif(length(assembly) > 80, substr(assembly, 1, 77) || '...', assembly) AS assembly
FROM prediction_errors WHERE problem IS NULL
ORDER BY abs(error_percent) DESC, line LIMIT ?1;

-- name: totals
-- A block's weight is its share of the program's time: its frequency times its cycles.
SELECT count(error_percent), count(problem), avg(abs(error_percent)),
       (SELECT abs(error_percent) FROM prediction_errors WHERE problem IS NULL ORDER BY 1
        LIMIT 1 OFFSET (SELECT (count(error_percent) - 1) / 2 FROM prediction_errors)),
       100 * avg(abs(error_percent) <= 10),
       sum(frequency * measured * abs(error_percent))
           / sum(frequency * measured) FILTER (WHERE problem IS NULL),
       min(problem)
FROM prediction_errors;
