-- name: cpus
-- Of one CPU's results with and without Speculative Store Bypass Disable, the latter are stored last,
-- and so are the newest model.
SELECT id, uarch FROM runs WHERE id IN (SELECT cpu FROM scope) ORDER BY ssbd IS NOT 1, id;

-- name: count_subjects
SELECT count(*) FROM scope WHERE cpu = ?1;

-- name: subjects
SELECT form_id, latency_id, ports_id, encoding, EXISTS (SELECT 1 FROM pairs WHERE form_id = latency_id),
       run_id IN (SELECT id FROM runs WHERE kind = 'import')
FROM scope CROSS JOIN forms ON forms.id = form_id WHERE cpu = ?1;

-- name: pairs
-- Those worth simulating.
SELECT pairs.id, source, destination, operands, data = 'false-dependency'
FROM forms CROSS JOIN pairs ON form_id = forms.id
WHERE forms.id = ?1 AND source NOT GLOB '*=*'
  AND (cycles IS NOT NULL AND data IN ('ordinary', 'small', 'large', 'paced')
       OR data = 'false-dependency' AND (cycles IS NOT NULL OR quality = 'good'))
  AND NOT through_memory AND NOT (is_upper_bound AND source LIKE '%.%')
ORDER BY source;

-- name: same_register_pairs
SELECT pairs.id, source, destination, operands, encoding
FROM scope CROSS JOIN pairs ON pairs.form_id = latency_id CROSS JOIN forms ON forms.id = latency_id
WHERE cpu = ?1 AND special_data = 'same-register' AND cycles IS NOT NULL;

-- name: position
-- The index of end ?2 among the operands ?1: -1 for the flags, and past any operand if it has none.
SELECT coalesce((SELECT iif(value ->> 'name' = 'flags', -1, key) FROM json_each(iif(json_valid(?1), ?1, '[]'))
                 WHERE value ->> 'name' = substr(?2, 1, instr(?2 || '.', '.') - 1)), 255);

-- name: create_simulated
CREATE TEMP TABLE IF NOT EXISTS simulated (
    pair_id INTEGER PRIMARY KEY, cycles REAL, problem TEXT,
    source_file INTEGER, destination_file INTEGER, -- 0 for the general registers
    tuning_flag TEXT, -- of a false dependency
    is_so_in_generic INTEGER -- its ReadAdvance is missing or misplaced, there as here
);

-- name: clear_simulated
DELETE FROM simulated;

-- name: add_simulated
INSERT OR IGNORE INTO simulated VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7);

-- name: add_imported
-- An imported latency names no operands, so it is held against the instruction's own, ?2.
INSERT OR IGNORE INTO simulated SELECT id, ?2, NULL, 0, 0, NULL, NULL FROM pairs
WHERE form_id = ?1 AND source = 'unknown';

-- name: is_of_small_cores
SELECT is_e_core FROM runs WHERE id = ?1;

-- name: uarch
SELECT uarch FROM runs WHERE id = ?1;

-- name: mixes_unrecorded_ssbd
SELECT max(ssbd IS NULL) AND max(ssbd IS NOT NULL) FROM runs
WHERE id IN (SELECT run_id FROM scope CROSS JOIN forms ON forms.id IN (latency_id, throughput_id, ports_id)
             WHERE cpu = ?1 AND (SELECT count(*) FROM runs) > 1);

-- name: namesakes
-- The models with the label ?2 that cover any of the same runs as model ?1, and whether each gave
-- any other answer than it.
WITH covered AS MATERIALIZED (
    SELECT DISTINCT run_id FROM model_forms WHERE model_id = ?1 UNION SELECT run_id FROM models WHERE id = ?1
)
SELECT id,
       EXISTS (SELECT 1 FROM model_forms AS old
               CROSS JOIN model_forms AS new ON (new.model_id, new.form) = (?1, old.form)
               WHERE old.model_id = models.id
                 AND ((old.latency, old.throughput, old.uops, old.pressure)
                      IS NOT (new.latency, new.throughput, new.uops, new.pressure)
                      OR EXISTS (SELECT 1 FROM model_pairs AS was CROSS JOIN model_pairs AS now
                                     USING (source, destination, data)
                                 WHERE (was.model_form_id, now.model_form_id) = (old.id, new.id)
                                   AND was.modelled IS NOT now.modelled)
                      OR EXISTS (SELECT 1 FROM model_verdicts AS was CROSS JOIN model_verdicts AS now USING (metric)
                                 WHERE (was.model_form_id, now.model_form_id) = (old.id, new.id)
                                   AND metric = 'idiom' AND was.modelled != now.modelled)))
       OR dispatch_width != (SELECT dispatch_width FROM models WHERE id = ?1)
       OR EXISTS (SELECT 1 FROM model_facts AS was CROSS JOIN model_facts AS now USING (name)
                  WHERE (was.model_id, now.model_id) = (models.id, ?1) AND was.modelled != now.modelled)
FROM models
WHERE label = ?2
  AND (run_id IN covered
       OR EXISTS (SELECT 1 FROM model_forms WHERE model_id = models.id AND run_id IN covered));

-- name: remove
DELETE FROM models WHERE id = ?1;

-- name: add
-- It has no label until its answers are known.
INSERT INTO models (run_id, label, mcpu, llvm_version, llvm_bin, dispatch_width, usage, note, changed_by)
VALUES (?1, '', ?2, ?3, ?4, ?5, ?6, ?7, ?8);

-- name: set_label
UPDATE models SET label = ?2 WHERE id = ?1;

-- name: add_resource
INSERT OR IGNORE INTO model_resources (model_id, name, members, port) VALUES (?1, ?2, ?3, ?4);

-- name: find_class
SELECT id FROM model_classes WHERE model_id = ?1 AND name = ?2;

-- name: add_class
INSERT INTO model_classes (model_id, name, brief)
VALUES (?1, ?2, iif(length(?2) > 44, substr(?2, 1, 41) || '...', ?2));

-- name: add_form
INSERT INTO model_forms (model_id, run_id, form, llvm_opcode, class_id, assembly, latency,
                         throughput, uops, pressure, caveat)
SELECT ?1, run_id, form, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10 FROM forms WHERE id = ?2;

-- name: add_unmodelled
INSERT INTO model_forms (model_id, run_id, form, llvm_opcode, problem)
SELECT ?1, run_id, form, ?3, ?4 FROM forms WHERE id = ?2;

-- name: port_names
SELECT DISTINCT port FROM port_sets JOIN port_set_members ON set_id = port_sets.id
WHERE run_id IN (SELECT run_id FROM scope CROSS JOIN forms ON forms.id = ports_id WHERE cpu = ?1)
ORDER BY port;

-- name: port_sets
SELECT ports FROM port_sets
WHERE run_id IN (SELECT run_id FROM scope CROSS JOIN forms ON forms.id = ports_id WHERE cpu = ?1)
GROUP BY ports ORDER BY size DESC, min(id);

-- name: measured_ports
-- Cycles, which is what a model counts. A form that needs no port has one row without a set. The last
-- column is the throughput, if something other than the ports limits it.
SELECT port_sets.ports, usage.cycles,
       (SELECT throughput FROM form_results WHERE form_id = ?1 AND throughput > 1.2 * predicted)
FROM form_ports
LEFT JOIN form_port_sets AS usage USING (form_id)
LEFT JOIN port_sets ON port_sets.id = usage.set_id
WHERE form_id = ?1 AND form_ports.ports IS NOT NULL AND contradiction IS NULL;

-- name: create_port_differences
CREATE TEMP TABLE IF NOT EXISTS port_differences (
    form_id         INTEGER PRIMARY KEY, -- whose ports were measured
    measured        TEXT,
    modelled        TEXT,
    misplaced       REAL, -- the cycles that would have to move, come or go
    misplaced_share REAL, -- of both sides' cycles
    port            TEXT, -- that differs most
    description     TEXT,
    -- What would still differ if the model had all of the CPU's ports:
    still_misplaced REAL,
    only_measured   TEXT,
    only_modelled   TEXT,
    ratio           REAL -- of the second to the first, if they name the same sets
);

-- name: clear_port_differences
DELETE FROM port_differences;

-- name: add_port_difference
INSERT INTO port_differences VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11);
