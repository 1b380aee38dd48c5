-- name: stage
SELECT stage FROM runs WHERE id = ?1;

-- name: set_stage
UPDATE runs SET stage = ?2 WHERE id = ?1;

-- name: is_virtual
SELECT hypervisor IS NOT NULL FROM runs WHERE id = ?1;

-- name: set_trapped
UPDATE forms SET trapped = ?2 WHERE id = ?1;

-- name: helper
SELECT id FROM jobs WHERE form_id IS NULL AND +run_id = ?1 AND kind = 'helper' AND label = ?2;

-- name: add_pair
INSERT INTO pairs (form_id, source, destination, data, is_round_trip, is_upper_bound,
                   assumed_cycles, reason)
VALUES (?1, ?2, ?3, ?4, ?5, ?5, ?6, ?7);

-- name: add_job_helper
INSERT INTO job_helpers (job_id, helper_id, count) VALUES (?1, ?2, ?3);

-- name: measured
SELECT forms.id, forms.form, best.cycles,
       (SELECT max(cycles) FROM pairs
        WHERE form_id = forms.id AND NOT is_upper_bound AND data = 'ordinary')
FROM forms JOIN form_throughputs AS best ON best.form_id = forms.id AND best.data = 'ordinary'
WHERE forms.run_id = ?1;

-- name: hidden_pairs
SELECT id, source, destination, data, round_trip FROM pairs WHERE form_id = ?1 AND is_hidden;

-- name: doubtful
SELECT job_id FROM forms JOIN form_throughputs ON form_id = forms.id
WHERE run_id = ?1 AND quality = 'impossible'
UNION
SELECT job_id FROM forms JOIN pairs ON form_id = forms.id
WHERE run_id = ?1 AND quality = 'impossible';
