INSERT INTO models (id, run_id, label, mcpu, llvm_version, llvm_bin, dispatch_width, created_at)
SELECT id, run_id, label, mcpu, llvm_version, llvm_bin, dispatch_width, created_at FROM old_models;
DROP TABLE old_models;

INSERT INTO model_resources (model_id, name, members, port)
SELECT model_id, name, members, port FROM old_model_resources;
DROP TABLE old_model_resources;

INSERT INTO model_classes (id, model_id, name, brief)
SELECT id, model_id, name, brief FROM old_model_classes;
DROP TABLE old_model_classes;

INSERT INTO model_forms (id, model_id, run_id, form, llvm_opcode, class_id, assembly, latency,
    throughput, uops, pressure, caveat, problem)
SELECT id, model_id, run_id, form, llvm_opcode, class_id, assembly, latency, throughput, uops,
    pressure, caveat, problem FROM old_model_forms;
DROP TABLE old_model_forms;

INSERT INTO model_pairs (model_form_id, source, destination, data, measured, is_upper_bound,
    modelled, verdict, reason)
SELECT model_form_id, source, destination, data, measured, is_upper_bound, modelled, verdict, reason
    FROM old_model_pairs;
DROP TABLE old_model_pairs;

INSERT INTO model_verdicts (model_form_id, metric, run_id, measured, modelled, verdict, size,
    detail, reason)
SELECT model_form_id, metric, run_id, measured, modelled, verdict, size, detail, reason FROM
    old_model_verdicts;
DROP TABLE old_model_verdicts;

-- A finding was a class and a metric, and said nothing of what would mend it.
INSERT INTO model_groups (model_id, rank, class_id, metric, score, differing, agreeing, uncertain,
    advice, example_id, cause, classes)
SELECT finding.model_id, rank, class_id, metric, score, differing, agreeing, uncertain, advice,
    example_id, printf('The model has the wrong %s for %s.', metric, brief), 1
FROM old_model_groups AS finding JOIN model_classes ON model_classes.id = class_id;

INSERT INTO model_faults (model_form_id, metric, aspect, operand, change, rank)
SELECT entry.id, finding.metric, 'unknown', '', 0, rank
FROM old_model_groups AS finding
JOIN model_forms AS entry USING (class_id)
JOIN model_verdicts AS result ON (model_form_id, result.metric) = (entry.id, finding.metric)
WHERE verdict = 'differs';
DROP TABLE old_model_groups;
