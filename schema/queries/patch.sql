-- ?1 is a model, unless a query says otherwise.

-- name: create_chosen
-- The findings that a patch is to mend.
CREATE TEMP TABLE chosen (rank INTEGER PRIMARY KEY);

-- name: clear_chosen
DELETE FROM chosen;

-- name: choose
INSERT OR REPLACE INTO chosen SELECT rank FROM model_groups WHERE model_id = ?1 AND rank BETWEEN ?2 AND ?3;

-- name: count_chosen
SELECT count(*) FROM chosen;

-- name: count_findings
SELECT count(*) FROM model_groups WHERE model_id = ?1;

-- name: is_without_faults
SELECT usage IS NULL FROM models WHERE id = ?1;

-- name: model
SELECT run_id, mcpu, label, CAST(llvm_version AS INTEGER) FROM models WHERE id = ?1;

-- name: llvm_major
SELECT CAST(llvm_version AS INTEGER) FROM models WHERE id = ?1;

-- name: unit_names
SELECT DISTINCT substr(name, 1, instr(name || '.', '.') - 1) FROM model_resources
WHERE model_id = ?1 AND members IS NULL;

-- name: ports
SELECT name, port FROM model_resources WHERE model_id = ?1 AND port IS NOT NULL;

-- name: units
-- Each kind of unit of which the CPU has more: how many more, whether that is to be mended, and how
-- many the model has.
SELECT operand, max(change), max(rank IN chosen),
       (SELECT count(*) FROM model_resources
        WHERE model_id = ?1 AND members IS NULL
          AND operand IN (rtrim(name, '0123456789'), substr(name, 1, instr(name, '.') - 1)))
FROM model_faults CROSS JOIN model_forms ON id = model_form_id
WHERE model_id = ?1 AND aspect = 'units' GROUP BY operand;

-- name: chosen_ports
SELECT DISTINCT measured
FROM model_faults INDEXED BY model_faults_by_rank CROSS JOIN model_forms ON id = model_form_id
CROSS JOIN model_verdicts USING (model_form_id, metric)
WHERE model_id = ?1 AND metric = 'ports' AND aspect = 'resources' AND rank IN chosen ORDER BY id;

-- name: facts
SELECT name, measured FROM model_facts CROSS JOIN model_groups USING (model_id)
WHERE model_id = ?1 AND metric = name AND rank IN chosen AND measured BETWEEN 1 AND 1e5;

-- name: dispatch_width
SELECT coalesce((SELECT round(measured) FROM model_findings
                 WHERE model_id = ?1 AND metric = 'dispatch_width' AND rank IN chosen), dispatch_width)
FROM models WHERE id = ?1;

-- name: entry
SELECT id, share, EXISTS (SELECT 1 FROM model_faults WHERE model_form_id = id AND +rank IN chosen)
FROM model_forms WHERE (model_id, form) = (?1, ?2) AND problem IS NULL;

-- name: class
-- Without the reads that end its name.
SELECT substr(name, 1, instr(name || '_Read', '_Read') - 1)
FROM model_forms JOIN model_classes ON model_classes.id = class_id
WHERE (model_forms.model_id, form) = (?1, ?2);

-- name: pairs
-- Those of entry ?1 that its faults were found from, in that order, with what the chosen faults add
-- to each, and the part of that which is its source's.
WITH faults AS MATERIALIZED (
    SELECT aspect, operand, change FROM model_faults
    WHERE model_form_id = ?1 AND metric = 'latency' AND +rank IN chosen
)
SELECT source, end_name, measured, shift, modelled, verdict = 'differs',
       (SELECT total(change) FROM faults
        WHERE CASE aspect WHEN 'latency' THEN 1 WHEN 'address' THEN source GLOB '*.*'
                          WHEN 'destination' THEN operand = end_name ELSE operand = source END),
       (SELECT total(change) FROM faults WHERE aspect IN ('source', 'advance') AND operand = source)
FROM model_paths WHERE model_form_id = ?1 ORDER BY position;

-- name: verdicts
-- The decided ones of entry ?1, but for ports that stay wrong. Ports come before the throughput.
SELECT metric, measured, modelled, verdict = 'agrees',
       EXISTS (SELECT 1 FROM model_faults AS fault
               WHERE (fault.model_form_id, fault.metric) = (?1, result.metric) AND aspect != 'units'
                 AND +rank IN chosen) AS is_chosen
FROM model_verdicts AS result
WHERE model_form_id = ?1 AND verdict IN ('agrees', 'differs')
  AND (metric != 'ports' OR is_chosen
       OR NOT EXISTS (SELECT 1 FROM model_faults
                      WHERE (model_form_id, metric, aspect) = (?1, 'ports', 'resources')));

-- name: is_about_false_dependencies
SELECT min(metric = 'false-dependency') FROM model_groups WHERE model_id = ?1 AND rank IN chosen;

-- name: findings
SELECT rank, cause,
       coalesce(' The measurement holds only ' || condition || '.', '')
       || iif(classes > 0 AND finding.share >= 1e-5,
              printf(' These forms are %.2g%% of the instructions in %s.', 100 * finding.share, usage), ''),
       file,
       CASE
           WHEN classes = 0 THEN 'the ' || replace(metric, '_', ' ')
           WHEN aspects GLOB '*units*' THEN 'the number of ' || stems || ' units'
           ELSE CASE WHEN aspects = 'advance' THEN 'the ReadAdvances'
                     WHEN metric = 'false-dependency' THEN 'the false dependencies'
                     ELSE 'the ' || metric END
                || ' of ' || llvm_opcode || iif(differing > 1, ' and its like', '')
       END
FROM (SELECT *,
             (SELECT group_concat(DISTINCT aspect) FROM model_faults
              WHERE model_form_id = example_id AND +rank = model_groups.rank) AS aspects,
             (SELECT group_concat(DISTINCT operand) FROM model_faults
              WHERE model_form_id = example_id AND +rank = model_groups.rank) AS stems
      FROM model_groups WHERE model_id = ?1 AND rank IN chosen ORDER BY rank LIMIT ?2) AS finding
JOIN models ON models.id = ?1
LEFT JOIN model_forms AS entry ON entry.id = example_id
ORDER BY rank;

-- name: evidence
-- Up to ?3 verdicts of finding ?2, the example's first.
SELECT printf('%s: %s%s measured %s, modelled %s', form, result.metric,
              iif(result.metric = 'latency', ' ' || detail, ''),
              iif(typeof(measured) = 'text', measured, printf('%.2f', measured)),
              iif(typeof(modelled) = 'text', modelled, printf('%.4g', round(modelled, 2))))
FROM model_groups AS finding
CROSS JOIN model_evidence AS result ON result.rank = ?2
CROSS JOIN model_forms AS entry ON entry.id = result.model_form_id
WHERE (finding.model_id, finding.rank, entry.model_id) = (?1, ?2, ?1)
ORDER BY entry.id != example_id, entry.share DESC, length(form), form, result.metric != finding.metric
LIMIT ?3;

-- name: setting
SELECT printf('Measured by opsweep %s on %s (%s, %s%s) with the %s meter, and compared with the model '
              || 'for %s of LLVM %s.%s', version, cpu_label, uarch, cpu_signature, ', microcode ' || microcode,
              meter, mcpu, llvm_version,
              iif(meter = 'clock', ' Ports were inferred from timings, so their numbers are a convention.', ''))
FROM models JOIN runs ON runs.id = run_id WHERE models.id = ?1;

-- name: resources
-- Names go into TableGen as they are, so only identifiers are selected. Units come first, then groups
-- from the widest, and last those so wide that they are schedulers.
SELECT name, members, length(members) - length(replace(members, ',', '')) + 1 AS size FROM model_resources
WHERE model_id = ?1 AND name GLOB '[A-Za-z_]*' AND name NOT GLOB '*[^A-Za-z0-9_.]*'
ORDER BY members IS NOT NULL, size >= 6, size DESC, name;

-- name: entries
-- All forms of each opcode that a chosen finding is about.
SELECT id, form, llvm_opcode, latency, uops FROM model_forms INDEXED BY model_forms_by_opcode
WHERE model_id = ?1 AND problem IS NULL
  AND llvm_opcode GLOB '[A-Za-z_]*' AND llvm_opcode NOT GLOB '*[^A-Za-z0-9_]*'
  AND llvm_opcode IN (SELECT llvm_opcode
                      FROM model_faults INDEXED BY model_faults_by_rank CROSS JOIN model_forms ON id = model_form_id
                      WHERE model_id = ?1 AND rank IN chosen)
ORDER BY llvm_opcode COLLATE BINARY, form GLOB '*[[]*', share DESC, form;

-- name: pressure
SELECT key, value FROM model_forms CROSS JOIN json_each(iif(json_valid(pressure), pressure, '{}'))
WHERE model_forms.id = ?1;

-- name: operands
-- Of entry ?1: whether each is an address, is read, and is a written register; and its modelled latency.
WITH operands AS (
    SELECT value ->> 'name' AS name, value ->> 'type' AS kind, value ->> 'access' AS access, key
    FROM model_forms AS entry JOIN forms USING (form, run_id)
    CROSS JOIN json_each(iif(json_valid(operands), operands, '[]')) WHERE entry.id = ?1
)
SELECT name, kind IN ('memory', 'address') AND name GLOB 'op[0-9]',
       access LIKE 'r%' AND kind != 'memory', access LIKE '%w' AND kind != 'memory',
       (SELECT max(modelled) FROM model_pairs WHERE model_form_id = ?1 AND source = name)
FROM operands ORDER BY name NOT GLOB 'op[0-9]' AND name != 'mask', key;
