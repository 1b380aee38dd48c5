-- name: progress
-- Grows whenever a job of the part is added, takes samples or fails.
SELECT (SELECT count(*) FROM forms WHERE run_id = ?1) + total(1 + sample_count + (state = 'failed'))
FROM jobs
WHERE run_id = ?1 AND (kind = 'ports') = (?2 = 'ports');

-- name: note_progress
INSERT INTO solver_progress (run_id, part, progress) VALUES (?1, ?2, ?3)
ON CONFLICT DO UPDATE SET progress = ?3 WHERE progress != ?3;

-- name: clear_throughputs
DELETE FROM form_throughputs
WHERE form_id IN (SELECT form_id FROM forms JOIN jobs ON form_id = forms.id
                  WHERE forms.run_id = ?1 AND kind = 'throughput');

-- name: choose_throughputs
-- The fastest variant counts. One that did not settle counts only if it is far ahead.
INSERT INTO form_throughputs (form_id, data, cycles, spread, quality, job_id)
SELECT form_id, data, cycles, spread, quality, id FROM (
    SELECT jobs.*, min(jobs.cycles * iif(quality = 'good', 1, 1.25))
    FROM forms JOIN jobs ON form_id = forms.id
    WHERE forms.run_id = ?1 AND kind = 'throughput' AND state = 'done'
    GROUP BY forms.id, data);

-- name: chains
SELECT forms.id, pairs.id, pairs.is_round_trip, pairs.data = 'same-register', pairs.assumed_cycles,
       (SELECT max(cycles) FROM form_throughputs
        WHERE form_id = forms.id AND data IN ('ordinary', pairs.data)),
       jobs.label = 'stretched', jobs.id, iif(jobs.state = 'done', jobs.cycles, NULL), jobs.spread,
       total(uses.count * helper.cycles),
       jobs.quality = 'good' AND total(helper.quality IS NOT 'good' AND uses.count IS NOT NULL) = 0,
       total(helper.state != 'done') = 0
FROM forms
CROSS JOIN jobs ON jobs.form_id = forms.id
JOIN pairs ON pairs.id = jobs.pair_id
LEFT JOIN job_helpers AS uses ON uses.job_id = jobs.id
LEFT JOIN jobs AS helper ON helper.id = uses.helper_id
WHERE forms.run_id = ?1
GROUP BY forms.id, jobs.id;

-- name: set_pair
UPDATE pairs
SET round_trip = ?2, cycles = ?3, is_eliminated = ?4, is_hidden = ?5, is_upper_bound = ?6,
    spread = ?7, quality = ?8, job_id = ?10,
    reason = coalesce(?9, (SELECT error FROM jobs WHERE id = ?10))
WHERE id = ?1;

-- name: flag_throughputs
-- No-ops show the machine's width, give or take how well each kind of them packs.
UPDATE form_throughputs AS best
SET quality = 'impossible',
    reason = iif(cycles < 0.7 * (SELECT quiet_probe FROM runs WHERE id = ?1),
                 'faster than the machine is wide', 'slower than a dependent chain of the same form')
WHERE form_id IN (SELECT id FROM forms WHERE run_id = ?1) AND job_id IS NOT NULL
  AND (cycles < 0.7 * (SELECT quiet_probe FROM runs WHERE id = ?1)
       OR cycles > 0.05 + 1.1 * (SELECT min(round_trip) FROM pairs
                                 WHERE form_id = best.form_id AND data = best.data
                                   AND quality = 'good' AND cycles IS NOT NULL));

-- name: summarise
WITH run AS (
    SELECT json_type(settings, '$.modes') IS NULL
           OR EXISTS (SELECT 1 FROM json_each(settings, '$.modes') WHERE value = 'throughput')
               AS shows_throughput,
           (SELECT cycles FROM jobs
            WHERE form_id IS NULL AND +run_id = ?1 AND label = 'hypervisor exit') AS exit_cycles
    FROM runs WHERE id = ?1
)
INSERT OR REPLACE INTO form_results (form_id, status, latency_min, latency_max, throughput, uops,
                                     ports, note)
SELECT forms.id,
       CASE
           WHEN forms.skip_reason IS NOT NULL THEN 'skipped'
           WHEN EXISTS (SELECT 1 FROM jobs WHERE form_id = forms.id AND state = 'failed'
                        AND kind != 'ports') THEN 'failed'
           WHEN best.cycles IS NULL AND count(pairs.cycles) = 0 THEN NULL
           WHEN best.quality != 'good' OR total(pairs.quality != 'good') > 0 THEN 'unstable'
           ELSE 'ok'
       END,
       min(pairs.cycles), max(pairs.cycles), iif(run.shows_throughput, best.cycles, NULL),
       form_ports.uops, nullif(form_ports.ports, ''),
       iif(forms.trapped = 'always' OR (forms.trapped NOTNULL AND best.cycles > 0.6 * run.exit_cycles),
           'trapped by the hypervisor: this is the cost of leaving the virtual machine', NULL)
FROM run, forms
LEFT JOIN form_throughputs AS best ON best.form_id = forms.id AND best.data = 'ordinary'
LEFT JOIN form_ports ON form_ports.form_id = forms.id
LEFT JOIN pairs ON pairs.form_id = forms.id AND NOT pairs.is_upper_bound
                   AND pairs.data != 'same-register' AND pairs.data != 'subnormal'
WHERE forms.run_id = ?1
GROUP BY forms.id;
