-- The self-check. Its jobs have the label 'fit' if the frictions are fitted to them, 'random' if they
-- are only predicted, and 'suspect' if they test one form.

-- name: seed
SELECT uid FROM runs WHERE id = ?1;

-- name: chain
-- From a form's result to the next copy that reads it, or may wait for it falsely.
SELECT coalesce((SELECT max(round_trip) FROM pairs
                 WHERE form_id = forms.id AND source = destination AND data != 'subnormal'),
                (SELECT min(cycles) * (uops > 1) FROM pairs WHERE form_id = forms.id),
                iif(EXISTS (SELECT 1 FROM pairs WHERE form_id = forms.id), 0, NULL))
FROM forms JOIN form_ports ON form_id = forms.id WHERE forms.id = ?1;

-- name: add_mix
INSERT INTO check_mixes (job_id, helpers) VALUES (?1, ?2);

-- name: add_part
INSERT INTO check_parts (job_id, position, form_id, blocker_id) VALUES (?1, ?2, ?3, ?4);

-- name: suspect_forms
SELECT form_id, form FROM check_suspects JOIN forms ON forms.id = form_id
WHERE check_suspects.run_id = ?1;

-- name: suspect_jobs
-- The experiments that a suspect blocker's place and signature rest on.
SELECT DISTINCT jobs.id
FROM jobs
JOIN port_experiments AS experiment ON job_id = jobs.id
JOIN check_suspects AS suspect ON suspect.blocker_id IN (experiment.blocker_id, subject_id)
WHERE jobs.form_id IS NULL AND +jobs.run_id = ?1 AND suspect.run_id = ?1;

-- name: has_mixes
SELECT EXISTS (SELECT 1 FROM check_mixes
               WHERE job_id >= (SELECT min(id) FROM jobs WHERE run_id = ?1)
                 AND (SELECT run_id FROM jobs WHERE id = job_id) = ?1);

-- name: parts
SELECT jobs.id, position, coalesce(forms.form, port_blockers.form), helpers, jobs.cycles,
       label = 'fit'
FROM jobs
CROSS JOIN check_mixes ON check_mixes.job_id = jobs.id
CROSS JOIN check_parts AS parts ON parts.job_id = jobs.id
LEFT JOIN forms ON forms.id = parts.form_id
LEFT JOIN port_blockers ON port_blockers.id = blocker_id
WHERE jobs.form_id IS NULL AND +jobs.run_id = ?1 AND state = 'done' AND quality = 'good'
ORDER BY jobs.id, position;

-- name: clear_predictions
UPDATE check_mixes SET predicted = NULL
WHERE job_id IN (SELECT id FROM jobs WHERE form_id IS NULL AND +run_id = ?1);

-- name: set_prediction
UPDATE check_mixes SET predicted = ?2 WHERE job_id = ?1;

-- name: set_friction
INSERT OR REPLACE INTO frictions (run_id, name, value) VALUES (?1, ?2, ?3);

-- name: set_error
UPDATE runs
SET check_error = (SELECT 100 * avg(abs(predicted - cycles) / cycles)
                   FROM jobs JOIN check_mixes ON job_id = jobs.id
                   WHERE form_id IS NULL AND +run_id = ?1 AND label = 'random')
WHERE id = ?1;

-- name: clear_suspects
DELETE FROM check_suspects WHERE run_id = ?1;

-- name: add_suspect
INSERT INTO check_suspects (run_id, form_id, blocker_id) VALUES (?1, ?2, ?3);

-- name: clear_contradictions
UPDATE form_ports SET contradiction = NULL
WHERE contradiction NOTNULL AND form_id IN (SELECT id FROM forms WHERE run_id = ?1);

-- name: withhold_form
UPDATE form_ports
SET contradiction = printf('withheld: %d of %d mixes ran faster than the ports and slots that were '
                           || 'found for it allow', ?2, ?3)
WHERE form_id = ?1;

-- name: withhold_blocker
UPDATE form_ports
SET contradiction = (SELECT printf('withheld: they rest on the blocker `%s`, and %d of %d mixes ran '
                                   || 'faster than its ports allow', form, ?2, ?3)
                     FROM port_blockers WHERE id = ?1)
WHERE form_id IN (SELECT form_id FROM form_port_sets WHERE blocker_id = ?1);

-- name: result
SELECT check_error,
       (SELECT count(predicted) FROM jobs JOIN check_mixes ON job_id = jobs.id
        WHERE form_id IS NULL AND +run_id = ?1 AND label = 'random'),
       (SELECT count(contradiction) FROM forms JOIN form_ports ON form_id = forms.id WHERE run_id = ?1)
FROM runs WHERE id = ?1 AND check_error NOTNULL;
