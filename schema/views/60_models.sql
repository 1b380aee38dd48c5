-- CROSS JOIN keeps the few models outermost, so that a form's name is always looked up by index.
CREATE VIEW model_instructions AS
SELECT entry.run_id, entry.form, models.label AS model, models.id AS model_id, entry.llvm_opcode,
       class.name AS sched_class, entry.assembly, entry.latency, entry.throughput, entry.uops,
       entry.pressure, coalesce(entry.problem, entry.caveat) AS note, entry.share
FROM models
CROSS JOIN model_forms AS entry ON entry.model_id = models.id
LEFT JOIN model_classes AS class ON class.id = entry.class_id;

CREATE VIEW model_comparison AS
SELECT result.run_id, entry.form, entry.llvm_opcode, result.metric, result.measured,
       result.modelled, result.verdict, result.detail, coalesce(entry.problem, result.reason) AS reason,
       result.size, models.label AS model, models.id AS model_id, models.mcpu, models.llvm_version,
       class.name AS sched_class, result.condition
FROM models
CROSS JOIN model_forms AS entry ON entry.model_id = models.id
CROSS JOIN model_verdicts AS result ON result.model_form_id = entry.id
LEFT JOIN model_classes AS class ON class.id = entry.class_id;

CREATE VIEW model_latencies AS
SELECT result.run_id, entry.form, entry.llvm_opcode, pair.source, pair.destination, pair.data,
       pair.measured, pair.is_upper_bound, pair.modelled, pair.verdict, pair.reason,
       models.label AS model, models.id AS model_id
FROM models
CROSS JOIN model_forms AS entry ON entry.model_id = models.id
CROSS JOIN model_verdicts AS result ON result.model_form_id = entry.id AND result.metric = 'latency'
CROSS JOIN model_pairs AS pair ON pair.model_form_id = entry.id;

-- The pairs that say something of a model. Each flag's is the flags'. In `position` the main source
-- comes first: the last operand, where a mask, the flags and the address are not.
CREATE VIEW model_paths AS
SELECT *, iif(destination GLOB 'flags*', 'flags', destination) AS end_name,
       printf('%d%d%d%03d%d%-12s%d%d%-5.5s%d', source GLOB '*.*', source IN ('mask', 'flags'),
              source NOT GLOB 'op?', iif(source GLOB 'op?', 200 - unicode(substr(source, 3)), 0),
              source GLOB '*.index', source, destination GLOB 'flags*', destination NOT GLOB 'op?',
              destination, verdict != 'differs') AS position
FROM model_pairs
WHERE data != 'paced' AND (verdict IN ('agrees', 'differs') OR reason GLOB 'the model [dh]*');

-- Each verdict once for each finding that it is in, with the figures of the pair that shows the fault.
CREATE VIEW model_evidence AS
SELECT fault.model_form_id, fault.metric, fault.rank, result.run_id, result.verdict, result.condition,
       coalesce(pair, result.detail) AS detail, coalesce(pair_measured, result.measured) AS measured,
       coalesce(pair_modelled, result.modelled) AS modelled, result.reason
FROM model_faults AS fault CROSS JOIN model_verdicts AS result USING (model_form_id, metric)
WHERE (aspect, operand) = (SELECT aspect, operand FROM model_faults
                           WHERE (model_form_id, metric, +rank) = (fault.model_form_id, fault.metric, fault.rank)
                           ORDER BY pair IS NULL, aspect != 'latency', abs(change) DESC LIMIT 1);

CREATE VIEW model_findings AS
SELECT models.label AS model, models.id AS model_id, finding.rank, finding.metric,
       class.name AS sched_class, finding.score, finding.differing, finding.agreeing,
       finding.uncertain, finding.advice, coalesce(result.run_id, models.run_id) AS run_id, entry.form,
       entry.llvm_opcode, result.detail, coalesce(result.measured, fact.measured) AS measured,
       coalesce(result.modelled, fact.modelled) AS modelled, finding.cause, finding.file,
       finding.condition, finding.classes, finding.share
FROM models
CROSS JOIN model_groups AS finding ON finding.model_id = models.id
LEFT JOIN model_classes AS class ON class.id = finding.class_id
LEFT JOIN model_forms AS entry ON entry.id = finding.example_id
LEFT JOIN model_evidence AS result
    ON (result.model_form_id, result.metric, result.rank) = (entry.id, finding.metric, finding.rank)
LEFT JOIN model_facts AS fact ON (fact.model_id, fact.name) = (models.id, finding.metric);

CREATE VIEW model_finding_forms AS
SELECT DISTINCT models.label AS model, models.id AS model_id, fault.rank, entry.run_id, entry.form,
       entry.llvm_opcode, fault.metric
FROM models
CROSS JOIN model_forms AS entry ON entry.model_id = models.id
CROSS JOIN model_faults AS fault ON fault.model_form_id = entry.id;

CREATE VIEW model_core_facts AS
SELECT models.run_id, models.label AS model, model_id, name, measured, modelled, verdict, reason
FROM models CROSS JOIN model_facts ON model_id = models.id;

-- What changes from one model to another, for the same measurement.
CREATE VIEW model_changes AS
SELECT new.run_id, new.form, new.llvm_opcode, new.metric, new.measured,
       old.modelled AS baseline_modelled, new.modelled,
       CASE
           WHEN old.verdict = 'differs' AND new.verdict = 'agrees' THEN 'fixed'
           WHEN old.verdict != 'differs' AND new.verdict = 'differs' THEN 'broken'
           WHEN old.verdict = 'differs' AND new.verdict = 'differs' AND new.size != old.size
               THEN iif(new.size < old.size, 'closer', 'further')
           WHEN new.verdict = 'unmodelled' THEN 'dropped'
           ELSE 'changed'
       END AS change,
       old.model AS baseline, old.model_id AS baseline_id, new.model, new.model_id
FROM model_comparison AS new
JOIN model_comparison AS old USING (form, metric, run_id)
WHERE old.model_id != new.model_id AND new.measured IS NOT NULL
  AND (old.verdict != new.verdict
       OR (old.verdict = 'differs' AND old.modelled IS NOT new.modelled));
