-- name: name_round
INSERT OR IGNORE INTO job_names (label, copies) SELECT 'round ' || ?2, copies FROM jobs WHERE run_id = ?1;

-- name: add_round
-- With ?3, only for a snippet whose rounds are undecided: those within 1% of some one of them do not
-- yet outnumber the others by two.
INSERT INTO job_rows (run_id, form_id, kind, name_id, state_id, body_id, loop_id)
SELECT jobs.run_id, jobs.form_id, 'round', names.id, state_id, body_id, loop_id
FROM jobs
JOIN job_rows USING (id)
JOIN job_names AS names ON (names.label, names.copies) = ('round ' || ?2, jobs.copies)
WHERE jobs.run_id = ?1 AND jobs.kind = 'throughput' AND jobs.state = 'done'
  -- Code whose own time scatters takes every attempt that a round allows, and settles in none.
  AND (?2 <= 3 OR coalesce(jobs.reason, '') NOT LIKE 'its samples did not settle%')
  -- A round of code that takes milliseconds takes a second.
  AND ?2 <= iif(jobs.cycles > 1e7, 1, iif(jobs.cycles > 2e6, 5, ?2))
  AND (SELECT count(*) FROM job_rows AS made WHERE made.form_id = jobs.form_id) = ?2 - 1
  AND NOT (?3 AND EXISTS (
      SELECT 1 FROM jobs AS one
      WHERE one.form_id = jobs.form_id
        AND (SELECT sum(iif(abs(other.cycles - one.cycles) <= 0.01 * one.cycles, 1, -1))
             FROM jobs AS other WHERE other.form_id = one.form_id) >= 2))
ORDER BY jobs.id;

-- name: choose_round
-- Rounds that did not settle count only if none did.
WITH ranked AS (
    SELECT id, form_id, state, quality, row_number() OVER ordered AS position,
           count(*) OVER ordered AS n
    FROM jobs WHERE run_id = ?1
    WINDOW ordered AS (PARTITION BY form_id, state, quality ORDER BY cycles, id
                       ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
),
chosen AS (
    SELECT id, max(2 * (state = 'failed') + (quality IS 'good')) FROM ranked
    WHERE position = (n + 1) / 2 GROUP BY form_id
)
UPDATE jobs SET kind = iif(id IN (SELECT id FROM chosen), 'throughput', 'round') WHERE run_id = ?1;

-- name: flag_disagreement
UPDATE jobs SET quality = 'unstable', reason = 'its rounds disagree'
FROM round_ranges AS rounds
WHERE jobs.run_id = ?1 AND rounds.run_id = ?1 AND rounds.form_id = jobs.form_id
  AND kind = 'throughput' AND high - low > 0.1 * cycles AND rounds.rounds >= ?2;

-- name: has_name
SELECT count(*) FROM forms WHERE form = ?2 AND run_id = ?1;

-- name: add_block
INSERT INTO blocks (form_id, line, frequency) VALUES (?1, ?2, ?3);

-- name: count
SELECT count(*) FROM forms WHERE run_id = ?1;

-- name: spill_to_disk
-- What the solver sorts and remembers grows with the number of blocks.
PRAGMA temp_store = FILE;

-- name: results
SELECT forms.id, jobs.id, forms.form, results.status, jobs.cycles, jobs.spread,
       coalesce(skip_reason, error),
       coalesce(forms.note || '; ' || jobs.reason, forms.note, jobs.reason), line, frequency
FROM forms
LEFT JOIN form_results AS results ON results.form_id = forms.id
LEFT JOIN jobs ON jobs.form_id = forms.id AND kind = 'throughput'
LEFT JOIN blocks ON blocks.form_id = forms.id
WHERE forms.run_id = ?1
ORDER BY forms.id;

-- name: range
SELECT low, high, rounds FROM round_ranges WHERE form_id = ?1;

-- name: event
SELECT value FROM job_counts WHERE job_id = ?1 AND event = ?2 AND role = 'user';
