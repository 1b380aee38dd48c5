-- Judges model ?1. A `doubt` is a reason why the two figures cannot be held against each other.
-- Sizes are doublings: 1 means that one figure is twice the other. OFFSET 0 makes SQLite compute a
-- column once, and not for each use of it.

-- name: create_judged
CREATE TEMP TABLE IF NOT EXISTS judged (
    id INTEGER PRIMARY KEY, -- of model_forms
    latency_id, throughput_id, ports_id, is_x87, is_branch, latency, throughput, uops, is_modelled,
    latency_doubt, throughput_doubt, ports_doubt,
    has_address,
    loads, stores, ssbd_condition,
    is_pacing_unsettled,
    pacing, -- what a paced chain saves. One pair is measured so, and stands for all
    varies -- with the operands' values
);

-- name: clear_judged
DELETE FROM judged;

-- name: fill_judged
-- ?3 is a doubt about all of the CPU's results. With Speculative Store Bypass Disable a load waits
-- for the addresses of all earlier stores, which changes the forms that have both.
WITH shapes AS MATERIALIZED (
    SELECT brief_operands,
           (SELECT group_concat(value ->> 'access') FROM json_each(iif(json_valid(operands), operands, '[]'))
            WHERE value ->> 'type' = 'memory') AS access
    FROM forms WHERE id IN (SELECT min(id) FROM scope CROSS JOIN forms ON id = form_id
                            WHERE cpu = ?2 GROUP BY brief_operands)
),
results AS (
    SELECT summary.*, trapped, coalesce(access, '') AS access, ssbd AND access GLOB '*r*' AS loads_with_ssbd
    FROM scope_summary AS summary CROSS JOIN forms ON forms.id = form_id
    LEFT JOIN shapes USING (brief_operands)
    WHERE cpu = ?2
),
entries AS (
    SELECT entry.id, entry.assembly AS text, entry.latency, entry.throughput, entry.uops, problem,
           coalesce(?3, caveat, iif(trapped NOTNULL, coalesce(note, 'a hypervisor may trap it'), NULL),
                    iif(loads_with_ssbd AND access GLOB '*w*',
                        'Speculative Store Bypass Disable was on, and it both loads and stores', NULL)) AS caveat,
           latency_id, throughput_id, ports_id, is_x87, is_branch, access, loads_with_ssbd, note,
           latency_status, throughput_status, ports_status, latency_reason, throughput_reason, ports_reason
    FROM results CROSS JOIN model_forms AS entry ON (entry.model_id, entry.form) = (?1, results.form)
)
INSERT INTO judged
SELECT entry.id, latency_id, throughput_id, ports_id, is_x87, is_branch, entry.latency,
       entry.throughput, entry.uops, problem IS NULL,
       coalesce(caveat, 'the measurement ' || (states ->> latency_status) || coalesce(': ' || latency_reason, ''),
                note),
       coalesce(caveat,
                'the measurement ' || (states ->> throughput_status) || coalesce(': ' || throughput_reason, ''),
                note),
       coalesce(caveat, 'the measurement ' || (states ->> ports_status) || coalesce(': ' || ports_reason, ''),
                note),
       text LIKE '%(%', access GLOB '*r*', access GLOB '*w*',
       iif(loads_with_ssbd, 'with Speculative Store Bypass Disable on', NULL),
       EXISTS (SELECT 1 FROM pairs WHERE form_id = latency_id AND data = 'paced' AND quality != 'good'),
       (SELECT plain.cycles - pairs.cycles FROM pairs CROSS JOIN pairs AS plain USING (form_id, source, destination)
        WHERE form_id = latency_id AND pairs.data = 'paced' AND plain.data = 'ordinary'),
       EXISTS (SELECT 1 FROM pairs CROSS JOIN pairs AS other USING (form_id, source, destination)
               WHERE form_id = latency_id AND pairs.data IN ('small', 'large')
                 AND other.data IN ('ordinary', 'small', 'large')
                 AND max(pairs.cycles, other.cycles) > 0.5 + 1.02 * min(pairs.cycles, other.cycles))
       OR (SELECT max(cycles) > 0.05 + 1.1 * min(cycles) FROM form_throughputs
           WHERE form_id = throughput_id AND +data IN ('ordinary', 'small', 'large')) IS TRUE
FROM (SELECT '{"unstable": "did not settle", "failed": "failed"}' AS states)
CROSS JOIN entries AS entry;

-- name: pairs
-- A model has whole cycles, so 1.5 agrees with both 1 and 2. Where a paced chain is faster than a
-- plain one, a model may have either figure.
--
-- Only round trips between two register files can be measured, so a model that makes all the ways
-- into a file longer, and all the ways out as much shorter, is no less right. Its shift for a file
-- is the one that fits most of those pairs.
WITH votes AS (
    SELECT source_file + destination_file AS file, count(*) AS votes,
           round(iif(source_file, pairs.cycles - simulated.cycles, simulated.cycles - pairs.cycles)) AS shift
    FROM simulated CROSS JOIN pairs ON pairs.id = pair_id
    WHERE (source_file = 0) != (destination_file = 0) AND simulated.cycles IS NOT NULL
      AND in_summary AND quality = 'good'
    GROUP BY file, shift
),
shifts AS MATERIALIZED (SELECT file, shift, max(votes - abs(shift) / 1e3) FROM votes GROUP BY file),
figures AS (
    SELECT judged.id, source, destination, data, pairs.cycles AS measured, is_upper_bound, spread,
           pacing, is_pacing_unsettled,
           iif(source_file != destination_file,
               (SELECT total(iif(file = destination_file, shift, -shift)) FROM shifts
                WHERE file IN (source_file, destination_file)), 0) AS shift,
           iif(pair_id IS NULL, judged.latency, simulated.cycles) AS modelled,
           coalesce(simulated.problem, 'in the model, the destination does not wait for this source')
               AS absence,
           CASE
               WHEN latency_doubt IS NOT NULL THEN latency_doubt
               WHEN quality IS NOT 'good' THEN 'the measurement did not settle'
               WHEN is_upper_bound THEN 'the measurement is an upper bound'
               WHEN through_memory THEN 'models do not follow values through memory'
               WHEN varies THEN 'it depends on the data'
               WHEN 'rsp' IN (source, destination) THEN 'models leave out the stack engine'
               -- No model follows the x87 stack, but without a load its tables have the figure.
               WHEN pair_id IS NULL AND (NOT is_x87 OR has_address OR source LIKE 'flags%'
                                         OR destination LIKE 'flags%') THEN
                   'models do not follow values through this operand'
           END AS doubt
    FROM judged
    CROSS JOIN pairs ON pairs.form_id = latency_id
    LEFT JOIN simulated ON pair_id = pairs.id
    WHERE ?1 AND is_modelled AND pairs.cycles IS NOT NULL
      AND data IN ('ordinary', 'small', 'large', 'paced')
),
gaps AS (
    SELECT *, abs(measured - modelled) - max(0.6, 0.08 * measured) AS excess FROM figures
),
reasons AS (
    SELECT *, CASE
                  WHEN doubt IS NOT NULL OR excess <= 0 THEN doubt
                  WHEN excess < spread THEN 'the difference is within the noise'
                  WHEN shift AND abs(measured + shift - modelled) <= max(0.6, 0.08 * measured) THEN
                      printf('the model divides round trips between register files in another way, '
                             || 'which explains %+d', shift)
                  WHEN data = 'paced' THEN 'the plain chain has the verdict'
                  WHEN abs(measured - pacing - modelled) <= 0.6 THEN
                      'the model has the figure of a paced chain'
                  WHEN is_pacing_unsettled AND modelled < measured THEN
                      'a paced chain may be quicker, and its measurement did not settle'
              END AS reason
    FROM gaps LIMIT -1 OFFSET 0
)
INSERT OR IGNORE INTO model_pairs
SELECT id, source, destination, data, measured, is_upper_bound, modelled,
       CASE
           WHEN modelled IS NULL THEN 'unmodelled'
           WHEN reason IS NOT NULL THEN 'uncertain'
           ELSE iif(excess > 0, 'differs', 'agrees')
       END,
       iif(modelled IS NULL, absence, reason), shift
FROM reasons;

-- name: latency
-- One pair speaks for the form: the one that differs most, or else the longest that agrees.
WITH decisive AS (
    SELECT judged.*, pair.*, abs(log2((measured + 1) / (modelled + 1))) AS size,
           max(CASE verdict
                   WHEN 'differs' THEN 3e6 + round(abs(log2((measured + 1) / (modelled + 1))) * 10) * 10
                   WHEN 'agrees' THEN 2e6 + modelled
                   WHEN 'uncertain' THEN 1e6 + measured - 1e5 * is_upper_bound
                   ELSE 0
               END
               - 0.1 * (destination LIKE 'flags%') - 0.1 * (source IN ('mask', 'flags'))
               + 0.05 * (source != destination))
    FROM judged LEFT JOIN model_pairs AS pair ON model_form_id = judged.id GROUP BY judged.id
)
INSERT INTO model_verdicts
SELECT decisive.id, 'latency', forms.run_id, iif(is_modelled, measured, latency_max),
       iif(verdict IS NULL, latency, modelled),
       coalesce(verdict, iif(is_modelled, 'uncertain', 'unmodelled')),
       iif(verdict = 'differs', size, NULL), source || ' -> ' || destination,
       iif(verdict IS NULL AND is_modelled, 'not measured' || coalesce(': ' || latency_reason, ''), reason),
       CASE
           WHEN data = 'paced' THEN 'in a paced chain, which leaves the scheduler room'
           WHEN pacing > 0.5 THEN printf('while the scheduler is full; a paced chain saves %.1f cycles', pacing)
           ELSE ssbd_condition
       END
FROM decisive
CROSS JOIN forms ON forms.id = latency_id
LEFT JOIN form_results ON form_results.form_id = latency_id
WHERE ?1;

-- name: throughput
-- llvm-mca's figure counts ports alone, so the model's dispatch width may explain a measurement too.
-- A loop can be slower than its instruction: through a chain that it could not break, or through
-- the helpers that break it, each of which may cost a third of a cycle.
WITH figures AS (
    SELECT judged.id, forms.run_id, results.throughput AS measured, judged.throughput AS modelled,
           max(judged.throughput, judged.uops / dispatch_width) AS dispatched, is_modelled,
           best.spread, jobs.label AS variant,
           iif(stores AND results.throughput < 0.83 / scattered,
               printf('while successive stores go to one cache line; scattered ones take %.2f cycles each',
                      1 / scattered),
               ssbd_condition) AS condition,
           (1.0 * body_instructions / copies - 1) / 3 AS helpers,
           (SELECT max(cycles) FROM pairs
            WHERE form_id = throughput_id AND data IN ('ordinary', best.data) AND NOT is_upper_bound
              AND NOT through_memory AND source = destination)
               / iif(jobs.label = 'unbroken', 1, copies) AS chain,
           CASE
               WHEN results.throughput IS NULL THEN 'not measured' || coalesce(': ' || throughput_reason, '')
               WHEN throughput_doubt IS NOT NULL THEN throughput_doubt
               WHEN best.quality != 'good' THEN 'the measurement did not settle'
               WHEN varies THEN 'it depends on the data'
               WHEN judged.is_branch THEN 'models leave out the front end, which limits branches'
           END AS doubt
    FROM models
    LEFT JOIN (SELECT cpu, value AS scattered FROM scope_facts
               WHERE name = 'scattered_stores_per_cycle' AND value > 0) ON cpu = models.run_id
    CROSS JOIN judged
    CROSS JOIN forms ON forms.id = throughput_id
    LEFT JOIN form_results AS results ON results.form_id = throughput_id
    LEFT JOIN form_throughputs AS best ON best.form_id = throughput_id AND best.data = 'ordinary'
    LEFT JOIN jobs ON jobs.id = best.job_id
    LEFT JOIN snippets ON snippets.job_id = best.job_id
    WHERE models.id = ?1
),
gaps AS (
    SELECT *, min(abs(measured - modelled) - max(0.05, 0.17 * max(measured, modelled)),
                  abs(measured - dispatched) - max(0.05, 0.17 * max(measured, dispatched))) AS excess
    FROM figures
),
reasons AS (
    SELECT *, CASE
                  WHEN doubt IS NOT NULL OR excess <= 0 THEN doubt
                  WHEN excess < spread THEN 'the difference is within the noise'
                  WHEN measured < modelled THEN NULL
                  WHEN measured BETWEEN 0.9 * chain AND 1.1 * chain AND variant != 'broken' THEN
                      'a dependency may have limited the measured loop'
                  WHEN excess <= helpers THEN 'the loop''s helpers may explain the difference'
              END AS reason
    FROM gaps LIMIT -1 OFFSET 0
)
INSERT INTO model_verdicts
SELECT id, 'throughput', run_id, measured, modelled,
       CASE
           WHEN NOT is_modelled THEN 'unmodelled'
           WHEN reason IS NOT NULL THEN 'uncertain'
           ELSE iif(excess > 0, 'differs', 'agrees')
       END,
       iif(reason IS NULL AND excess > 0, abs(log2((measured + 0.1) / (modelled + 0.1))), NULL),
       NULL, iif(is_modelled, reason, NULL), condition
FROM reasons;

-- name: uops
-- Some models count dispatch slots and others count uops on ports, so either may agree.
WITH figures AS (
    SELECT judged.id, forms.run_id, form_ports.uops AS measured, judged.uops AS modelled, is_modelled,
           abs(form_ports.uops - judged.uops) <= max(0.6, 0.15 * form_ports.uops)
           OR judged.uops = (SELECT sum(uops) FROM form_port_sets WHERE form_id = ports_id) AS agrees,
           CASE
               WHEN form_ports.uops IS NULL THEN
                   coalesce(ports_doubt, 'not measured' || coalesce(': ' || form_ports.reason, ''))
               WHEN ports_doubt IS NOT NULL THEN ports_doubt
               WHEN varies THEN 'it depends on the data'
               WHEN uops_bound IS NOT NULL THEN 'the measurement is a bound: ' || uops_bound || ' this many'
               WHEN method = 'inferred' AND form_ports.uops > 4.5 THEN
                   'inferred from the clock, which also counts stalls of the front end'
           END AS doubt
    FROM judged
    CROSS JOIN forms ON forms.id = ports_id
    LEFT JOIN form_ports ON form_ports.form_id = ports_id AND contradiction IS NULL
    WHERE ?1 LIMIT -1 OFFSET 0
)
INSERT INTO model_verdicts
SELECT id, 'uops', run_id, measured, modelled,
       CASE
           WHEN NOT is_modelled THEN 'unmodelled'
           WHEN doubt IS NOT NULL THEN 'uncertain'
           ELSE iif(agrees, 'agrees', 'differs')
       END,
       iif(is_modelled AND doubt IS NULL AND agrees IS NOT TRUE,
           abs(log2((measured + 1) / (modelled + 1))), NULL),
       NULL, iif(is_modelled, doubt, NULL), NULL
FROM figures;

-- name: ports
-- Both sides are in cycles, which is what a model counts.
WITH figures AS (
    SELECT judged.id, forms.run_id, coalesce(difference.measured, form_ports.ports) AS measured,
           modelled, misplaced_share, port, description, is_modelled,
           CASE
               WHEN form_ports.ports IS NULL THEN
                   coalesce(ports_doubt, 'not measured' || coalesce(': ' || form_ports.reason, ''))
               WHEN ports_doubt IS NOT NULL THEN ports_doubt
               WHEN varies THEN 'it depends on the data'
               WHEN NOT EXISTS (SELECT 1 FROM model_resources WHERE model_id = ?1 AND port NOTNULL)
                   THEN 'none of the model''s resources could be matched to a measured port'
               WHEN difference.port IS NULL OR method = 'counted' THEN NULL
               WHEN judged.is_branch OR stores THEN 'a store or a branch can hide its other uops from the clock'
           END AS doubt
    FROM judged
    CROSS JOIN forms ON forms.id = ports_id
    LEFT JOIN form_ports ON form_ports.form_id = ports_id AND contradiction IS NULL
    LEFT JOIN port_differences AS difference ON difference.form_id = ports_id
    LIMIT -1 OFFSET 0
)
INSERT INTO model_verdicts
SELECT id, 'ports', run_id, iif(measured = '', 'none', measured), iif(modelled = '', 'none', modelled),
       CASE
           WHEN NOT is_modelled THEN 'unmodelled'
           WHEN doubt IS NOT NULL THEN 'uncertain'
           ELSE iif(port IS NULL, 'agrees', 'differs')
       END,
       iif(doubt IS NULL AND port IS NOT NULL, misplaced_share, NULL), iif(doubt IS NULL, port, NULL),
       iif(is_modelled, coalesce(doubt, description), NULL), NULL
FROM figures;

-- name: behaviours
-- What a form does or does not: a row where either side says that it does. A move from a register to
-- itself is no idiom, though it may take no time.
WITH answers AS (
    SELECT judged.id, form_id, latency_doubt, quality, source || ' -> ' || destination AS detail,
           CASE data WHEN 'same-register' THEN 'idiom' WHEN 'ordinary' THEN 'elimination' ELSE data END AS metric,
           CASE data WHEN 'same-register' THEN is_idiom WHEN 'ordinary' THEN is_eliminated
                     ELSE pairs.cycles NOTNULL END AS measured,
           CASE data WHEN 'same-register' THEN simulated.cycles ISNULL WHEN 'ordinary' THEN simulated.cycles IS 0.0
                     ELSE simulated.cycles NOTNULL END AS modelled,
           tuning_flag
    FROM judged
    CROSS JOIN pairs ON pairs.form_id = latency_id
    CROSS JOIN simulated ON pair_id = pairs.id
    WHERE ?1 AND is_modelled AND simulated.problem IS NULL
      AND CASE data
              WHEN 'ordinary' THEN (is_eliminated OR simulated.cycles = 0) AND NOT has_address
                                   AND simulated.cycles NOTNULL
                                   AND source GLOB 'op?' AND destination GLOB 'op?'
              WHEN 'same-register' THEN
                  pairs.cycles NOTNULL AND NOT EXISTS (SELECT 1 FROM pairs WHERE form_id = latency_id AND is_eliminated
                                                                                AND data = 'ordinary')
              ELSE data = 'false-dependency'
          END
),
reasons AS (
    SELECT *, CASE
                  WHEN latency_doubt IS NOT NULL THEN latency_doubt
                  WHEN quality IS NOT 'good' THEN 'the measurement did not settle'
                  WHEN measured AND NOT modelled AND tuning_flag IS NOT NULL THEN
                      'LLVM knows of it by the tuning flag ' || tuning_flag || ', which llvm-mca does not show'
              END AS reason
    FROM answers WHERE measured OR modelled
)
INSERT OR IGNORE INTO model_verdicts
SELECT reasons.id, metric, run_id, iif(measured, 'yes', 'no'), iif(modelled, 'yes', 'no'),
       iif(reason IS NULL, iif(measured = modelled, 'agrees', 'differs'), 'uncertain'),
       iif(reason IS NULL AND measured != modelled, 1, NULL), detail, reason, NULL
FROM reasons CROSS JOIN forms ON forms.id = form_id
ORDER BY reasons.id, reason IS NOT NULL, measured = modelled;

-- name: fact
-- Holds the core fact ?2 against the model's figure ?3. They agree within the share ?4. ?5 is a doubt,
-- and ?6 says why there may be no figure.
WITH figures AS (
    SELECT value, coalesce(?5, iif(status = 'ok', NULL, 'the measurement did not settle')) AS doubt, reason
    FROM models CROSS JOIN scope_facts ON cpu = models.run_id
    WHERE id = ?1 AND name = ?2 AND value IS NOT NULL
)
INSERT INTO model_facts
SELECT ?1, ?2, value, ?3,
       CASE
           WHEN ?3 IS NULL THEN 'unmodelled'
           WHEN doubt IS NOT NULL THEN 'uncertain'
           ELSE iif(abs(value - ?3) <= ?4 * max(value, ?3), 'agrees', 'differs')
       END,
       iif(?3 IS NULL, ?6, coalesce(doubt, reason))
FROM figures;

-- name: counts_fused_uops_apart
-- Such a model makes up for it with a dispatch width that is greater than the CPU's.
SELECT avg(modelled > measured + 0.5) > 0.5
       AND (SELECT dispatch_width > value FROM models CROSS JOIN scope_facts ON cpu = models.run_id
            WHERE models.id = ?1 AND name = 'dispatch_width')
FROM judged CROSS JOIN model_verdicts ON (model_form_id, metric) = (id, 'uops')
WHERE loads AND verdict IN ('agrees', 'differs');
