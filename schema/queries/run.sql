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
