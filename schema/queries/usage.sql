-- name: create
CREATE TEMP TABLE IF NOT EXISTS usage (form TEXT PRIMARY KEY, share REAL, same_register_share REAL);

-- name: clear
DELETE FROM usage;

-- name: add
INSERT INTO usage VALUES (?1, ?2, ?3);

-- name: assign
-- A variant in brackets that model ?1 was not asked about counts for the plain form.
WITH shares AS (
    SELECT iif(EXISTS (SELECT 1 FROM model_forms WHERE (model_id, form) = (?1, usage.form)), form,
               substr(form, 1, instr(form || ' [', ' [') - 1)) AS name,
           sum(share) AS share
    FROM usage GROUP BY name
)
UPDATE model_forms SET share = shares.share FROM shares WHERE (model_id, form) = (?1, name);
