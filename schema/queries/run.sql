-- name: add
INSERT INTO runs (kind, uarch, cpu_model, cpu_signature, core_type, microcode, kernel, hypervisor,
                  host, meter, meter_reason, settings, version, ssbd)
VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14);

-- name: unfinished
SELECT max(id) FROM runs
WHERE finished_at IS NULL
  AND (kind, cpu_signature, microcode, host, meter, settings, version) IS (?1, ?2, ?3, ?4, ?5, ?6, ?7);

-- name: finish
UPDATE runs SET finished_at = strftime('%Y-%m-%dT%H:%M:%fZ')
WHERE id = ?1 AND finished_at IS NULL
  AND NOT EXISTS (SELECT 1 FROM job_rows INDEXED BY jobs_pending WHERE run_id = ?1 AND step = 0)
  AND NOT EXISTS (SELECT 1 FROM claims WHERE run_id = ?1);

-- name: add_form
INSERT INTO forms (run_id, form, mnemonic, isa, category, encoding, assembly, brief_operands,
                   capstone, skip_reason, note, is_x87, is_branch, is_move, vector_bits, accesses)
VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16);

-- name: exists
SELECT count(*) FROM runs WHERE id = ?1;

-- name: join_series
-- Run ?1 follows the one before it if that left a series of ?2 incomplete, and otherwise starts one.
REPLACE INTO repeats (run_id, number, count)
SELECT id, coalesce((SELECT iif(count = ?2 AND number < ?2, number + 1, 1) FROM like_runs
                     WHERE run_id = ?1 AND other_id < ?1 ORDER BY other_id DESC LIMIT 1), 1), ?2
FROM runs WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM repeats WHERE run_id = ?1 AND count = ?2);

-- name: repeat_number
SELECT number FROM repeats WHERE run_id = ?1;

-- name: earlier_repeats
SELECT other_id FROM like_runs WHERE run_id = ?1 AND other_id < ?1
ORDER BY other_id DESC LIMIT (SELECT total(number - 1) FROM repeats WHERE run_id = ?1);

-- name: is_series_over
-- Another process that shares the series may be ahead.
SELECT count(*) FROM like_runs WHERE run_id = ?1 AND other_id >= ?1 AND is_finished AND number = count;

-- name: first_meets_unknown_ssbd
-- Whether run ?1 is the first of its CPU's sweeps to record SSBD, and not the first of them all.
SELECT count(*) > 0 AND count(other.ssbd) = 0
FROM runs AS this JOIN runs AS other USING (kind, cpu_signature, cpu_model)
WHERE this.id = ?1 AND other.id != ?1 AND kind = 'sweep';

-- name: unfinished_elsewhere
-- The newest run that ?1 would have resumed but for the name of its host.
SELECT other.id, other.host
FROM runs AS this JOIN runs AS other USING (kind, cpu_signature, meter, settings, version)
WHERE this.id = ?1 AND other.finished_at IS NULL AND other.host != this.host AND other.microcode IS this.microcode
ORDER BY other.id DESC LIMIT 1;
