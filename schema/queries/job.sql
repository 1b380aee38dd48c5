-- name: find_state
SELECT id FROM states WHERE hash = ?1 AND content = ?2;

-- name: add_state
INSERT INTO states (hash, content) VALUES (?1, ?2);

-- name: add
INSERT INTO jobs (run_id, form_id, pair_id, kind, label, data, copies)
VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7);

-- name: add_snippet
INSERT INTO snippets (job_id, state_id, setup, body, rewind, unroll, loop_register,
                      body_instructions, rewind_instructions, traits)
VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, nullif(?8, 0), ?9, ?10);
