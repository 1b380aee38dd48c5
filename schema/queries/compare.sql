-- name: create_shown
-- The models that a command is about.
CREATE TEMP TABLE shown (model_id INTEGER PRIMARY KEY);

-- name: show
INSERT OR IGNORE INTO shown VALUES (?1);

-- name: show_stored
-- With a label, the newest such model of each CPU. Without, the newest of all. ?2 may name a run.
-- With ?3, one that no file changed comes before any that one did.
INSERT INTO shown
SELECT id FROM (
    SELECT models.id, max((?3 AND changed_by IS NULL) || created_at || printf('%9d', models.id))
    FROM models JOIN runs ON runs.id = run_id
    WHERE label = coalesce(?1, label)
      AND (?2 IS NULL OR EXISTS (SELECT 1 FROM model_forms WHERE (model_id, run_id) = (models.id, ?2)))
    GROUP BY iif(?1 IS NULL, '', cpu_signature || cpu_model));

-- name: shown
SELECT model_id FROM shown;

-- name: first_shown
SELECT min(model_id) FROM shown;

-- name: other_label
SELECT printf('opsweep: this model answers otherwise than the stored `%s`, which stays as a baseline; '
              || 'its own label is `%s`', ?2, label)
FROM models WHERE id = ?1 AND label != ?2;

-- name: choice
-- Says which model is shown, where other CPUs have one too.
SELECT printf('opsweep: this is `%s`, of run %d on %s; --run chooses another CPU''s', label, run_id, cpu_label)
FROM shown JOIN models ON models.id = model_id JOIN runs ON runs.id = run_id
WHERE (SELECT count(*) FROM shown) = 1
  AND EXISTS (SELECT 1 FROM models JOIN runs AS other ON other.id = run_id
              WHERE (other.cpu_signature, other.cpu_model) != (runs.cpu_signature, runs.cpu_model));

-- name: labels
SELECT group_concat('`' || label || '`', ', ') FROM (SELECT DISTINCT label FROM models ORDER BY id);

-- name: has_label
SELECT count(*) FROM models WHERE label = ?1;

-- name: heading
SELECT printf('%s: the model %s of LLVM %s against %s (%s), %d findings', label, mcpu, llvm_version,
              cpu_label, uarch, (SELECT count(*) FROM model_groups WHERE model_id = ?1))
FROM models JOIN runs ON runs.id = run_id WHERE models.id = ?1
UNION ALL
SELECT note FROM models WHERE id = ?1 AND note IS NOT NULL;

-- name: warnings
-- For output that has no heading.
SELECT printf('opsweep: `%s` is compared with run %d, of %s. %s', label, run_id, cpu_label, note)
FROM shown JOIN models ON models.id = model_id JOIN runs ON runs.id = run_id 
WHERE ssbd OR is_e_core OR note GLOB '*Speculative*';

-- name: facts
SELECT name AS "core fact", printf('%.4g', round(measured, 1)) AS measured,
       iif(modelled IS NULL, NULL, printf('%g', modelled)) AS modelled, verdict, reason
FROM model_facts WHERE model_id = ?1;

-- name: legend
SELECT 'rank  cost, in cycles of error for 100 instructions of ' || coalesce(usage, 'no code in particular')
FROM models WHERE id = ?1;

-- name: counts
SELECT metric, sum(verdict = 'agrees') AS agrees, sum(verdict = 'differs') AS differs,
       sum(verdict = 'uncertain') AS uncertain, sum(verdict = 'unmodelled') AS unmodelled
FROM model_forms CROSS JOIN model_verdicts ON model_form_id = id
WHERE +model_id = ?1 AND measured IS NOT NULL
GROUP BY metric ORDER BY instr('latency throughput uops ports idiom elimination false-dependency', metric);

-- name: hints
-- Unless it is the only model, the commands have to name it.
WITH naming AS (
    SELECT iif((SELECT count(*) FROM models) > 1, ' --model ' || quote(label), '') AS option FROM models WHERE id = ?1
)
SELECT 'A finding''s evidence and reproducer: opsweep compare' || option || ' --finding RANK' FROM naming
UNION ALL
SELECT 'Its patch: opsweep export' || option || ' --to llvm-patch --finding RANK --llvm-src DIR' FROM naming;

-- name: brief_findings
SELECT printf('%4d  %-7s %s%s', rank, iif(score IS NULL, 'unknown', printf('%.3f', score)),
              coalesce(file || ': ', ''),
              iif(classes = 0, 'a core fact',
                  printf('%d form%s in %s', differing, iif(differing = 1, '', 's'),
                         iif(classes = 1, brief, classes || ' classes')))),
       cause || coalesce(' The measurement holds only ' || condition || '.', '')
FROM model_groups AS finding LEFT JOIN model_classes AS class ON class.id = finding.class_id
WHERE finding.model_id = ?1 AND rank <= ?2 ORDER BY rank;

-- name: findings
SELECT * FROM model_findings WHERE model_id IN shown AND rank <= ?1 ORDER BY model_id, rank;

-- name: ranks
SELECT model_id, rank, iif(metric GLOB '*[^-a-z]*', 'other', metric), (SELECT count(*) FROM shown) > 1
FROM model_findings WHERE model_id IN shown AND rank <= ?1 ORDER BY model_id, rank;

-- name: differences
SELECT form, metric, measured, modelled, detail, llvm_opcode, model,
       (SELECT cpu_label FROM runs WHERE id = run_id) AS cpu
FROM model_comparison
WHERE model_id IN shown AND verdict = 'differs' ORDER BY model_id, form, metric;

-- name: changes
SELECT change, form, metric, measured, baseline_modelled AS baseline, modelled, llvm_opcode, model
FROM model_changes WHERE model_id IN shown AND baseline = ?1
ORDER BY instr('broken further dropped fixed closer changed', change), form, metric;

-- name: change_counts
SELECT coalesce(group_concat(count || ' ' || change, ', '), 'no change') FROM (
    SELECT change, count(*) AS count FROM model_changes WHERE model_id IN shown AND baseline = ?1
    GROUP BY change);

-- name: create_accepted
CREATE TEMP TABLE accepted (form TEXT, metric TEXT, modelled REAL, cpu TEXT,
                            UNIQUE (form, metric, modelled, cpu));

-- name: accept
-- A number may have a decimal comma.
INSERT OR REPLACE INTO accepted
SELECT ?1, lower(?2), iif(lower(?2) = 'ports' OR ?3 NOT GLOB '[0-9]*', NULL,
                          CAST(replace(?3, ',', '.') AS REAL)),
       nullif(?4, '')
WHERE lower(?2) IN ('latency', 'throughput', 'uops', 'ports', 'idiom', 'elimination', 'false-dependency');

-- name: first_stranger
SELECT '`' || form || '`' FROM accepted
WHERE NOT EXISTS (SELECT 1 FROM model_forms WHERE model_id IN shown AND form = accepted.form) LIMIT 1;

-- name: regressions
-- Differences that are not accepted, or where the model has moved further from the measurement.
SELECT form, metric, measured, modelled, detail, llvm_opcode, model,
       (SELECT cpu_label FROM runs WHERE id = run_id) AS cpu
FROM model_comparison AS result
WHERE model_id IN shown AND verdict = 'differs' AND NOT EXISTS (
    SELECT 1 FROM accepted
    WHERE (form, metric) = (result.form, result.metric)
      AND (cpu IS NULL OR (SELECT count(*) FROM shown) = 1
           OR cpu = (SELECT cpu_label FROM runs WHERE id = result.run_id))
      AND (modelled IS NULL
           OR abs(result.modelled - measured) <= abs(modelled - measured) + 0.01))
ORDER BY size DESC, form, metric;
