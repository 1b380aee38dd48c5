-- name: add_recipe
INSERT INTO core_recipes (run_id, name, position, experiment, unit, method, parameter, x_unit,
                          x_step, if_flat, ceiling, problem)
VALUES (?1, ?2, ?3, ?4, ?5, ?6, nullif(?7, 0), ?8, nullif(?9, 0), ?10, ?11, ?12);

-- name: add_job
INSERT INTO core_jobs (job_id, fact, is_baseline, x, scale) VALUES (?1, ?2, ?3, ?4, ?5);

-- name: wanted
-- The points that want more than ?3 further jobs.
SELECT is_baseline, x FROM core_points WHERE run_id = ?1 AND fact = ?2 AND wanted > ?3;

-- name: clear_points
DELETE FROM core_points WHERE run_id = ?1;

-- name: clear_facts
DELETE FROM core_facts WHERE run_id = ?1;

-- name: recipes
SELECT recipes.name, unit, method, parameter, x_step, if_flat, problem, rounds_left > 0
FROM core_recipes AS recipes
LEFT JOIN experiments ON experiments.run_id = recipes.run_id AND experiments.name = experiment
WHERE recipes.run_id = ?1;

-- name: readings
SELECT job_id, fact, is_baseline, x, cycles * scale, quality = 'good',
       state IN ('pending', 'running'), error
FROM core_jobs CROSS JOIN jobs ON jobs.id = job_id
WHERE run_id = ?1 AND job_id >= (SELECT min(id) FROM jobs WHERE run_id = ?1);

-- name: add_point
INSERT INTO core_points (run_id, fact, is_baseline, x, cycles, low, high, readings, wanted)
VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9);

-- name: add_fact
INSERT INTO core_facts (run_id, name, value, unit, status, reason) VALUES (?1, ?2, ?3, ?4, ?5, ?6);

-- name: note_ceilings
UPDATE core_facts AS fact SET reason = 'it has no limit of its own below ' || ceiling.name
FROM core_recipes AS recipe
JOIN core_facts AS ceiling ON ceiling.run_id = recipe.run_id AND ceiling.name = recipe.ceiling
WHERE fact.run_id = ?1 AND recipe.run_id = ?1 AND recipe.name = fact.name AND fact.status = 'ok'
  AND fact.value > 0.95 * ceiling.value;

-- name: has_all
-- Whether a CPU has a finished run of every fact, rather than of the few that ports need.
SELECT EXISTS (SELECT 1 FROM runs JOIN json_each(settings, '$.modes') AS mode
               WHERE cpu_signature = ?1 AND cpu_model = ?2 AND finished_at IS NOT NULL
                 AND mode.value = 'core');

-- name: list
-- Of run ?1, or else the newest of each CPU.
SELECT facts.run_id, uarch, name, iif(value = round(value), CAST(value AS INTEGER), value) AS value,
       facts.unit, status, iif(ssbd, 'with SSBD on' || coalesce('; ' || reason, ''), reason) AS reason
FROM (SELECT run_id, name, value, unit, status, reason FROM core_facts WHERE run_id = ?1
      UNION ALL
      SELECT run_id, name, value, unit, status, reason FROM latest_core_facts WHERE ?1 IS NULL
     ) AS facts
JOIN runs ON runs.id = facts.run_id
LEFT JOIN core_recipes USING (run_id, name)
ORDER BY cpu_model, cpu_signature, position, name;
