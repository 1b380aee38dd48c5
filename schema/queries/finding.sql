-- ?1 is a model and ?2 a finding's rank.

-- name: facts
SELECT printf('[X86] %s: %s', mcpu, rtrim(cause, '.')),
       printf('Measured on %s (%s%s), %s meter; modelled by LLVM %s with -mcpu=%s.%s', cpu_label,
              cpu_signature, ', microcode ' || microcode, meter, llvm_version, mcpu, ' ' || models.note),
       iif(example_id IS NULL, cause,
           printf('%s (%s): %s%s measured %s, modelled %s%s.%s', entry.form, llvm_opcode, finding.metric,
                  iif(finding.metric IN ('throughput', 'uops', 'ports'), '', ' ' || detail),
                  iif(typeof(measured) = 'text', measured, printf('%.2f', measured)),
                  iif(typeof(modelled) = 'text', modelled, printf('%.4g', round(modelled, 2))),
                  ' (' || reason || ')', ' That holds only ' || result.condition || '.')),
       replace(replace(entry.assembly, '''', ''), char(10), ' '),
       'llvm-mca -mtriple=x86_64 -mcpu=' || iif(mcpu GLOB '*[^-_a-z0-9]*', 'unknown', mcpu),
       coalesce('The fault is in llvm/lib/Target/X86/' || file || '. ', '')
       || iif(example_id IS NULL, '`opsweep core` measures the figure again.',
              printf('It touches %d form%s in %s, where %d more agree%s and %d cannot be judged. ', differing,
                     iif(differing = 1, '', 's'), iif(classes = 1, 'the class ' || brief, classes || ' classes'),
                     agreeing, iif(agreeing = 1, 's', ''), uncertain)
              || iif(finding.metric = 'false-dependency', 'No scheduling model can state it.', iif(advice = 'edit',
                     'One change' || iif(classes = 1, '', ' to each class') || ' fits them all.',
                     'No one change fits all the forms of ' || iif(classes = 1, 'the class', 'each class')
                     || ', so some need records of their own.'))
              || iif(finding.share > 0 AND usage IS NOT NULL,
                     printf(' These forms are %.2g%% of the instructions in %s.', 100 * finding.share, usage), '')),
       finding.metric, source, destination, operands, encoding
FROM model_groups AS finding
JOIN models ON models.id = finding.model_id
LEFT JOIN model_classes AS class ON class.id = finding.class_id
LEFT JOIN model_forms AS entry ON entry.id = example_id
LEFT JOIN (SELECT * FROM model_evidence
           WHERE rank = ?2 AND model_form_id = (SELECT example_id FROM model_groups WHERE (model_id, rank) = (?1, ?2)))
    AS result ON result.metric = finding.metric
JOIN runs ON runs.id = coalesce(result.run_id, models.run_id)
LEFT JOIN forms ON (forms.form, forms.run_id) = (entry.form, result.run_id)
LEFT JOIN (SELECT model_form_id AS entry_id, source, destination FROM model_pairs)
    ON entry_id = entry.id AND finding.metric IN ('latency', 'elimination')
       AND source || ' -> ' || destination = detail
WHERE finding.model_id = ?1 AND finding.rank = ?2;

-- name: members
-- Up to ?3 of its verdicts, the most used first, and half as many others of the example's class.
WITH own AS (
    SELECT entry.id, metric, detail, measured, modelled, verdict, 0 AS part
    FROM model_evidence CROSS JOIN model_forms AS entry ON entry.id = model_form_id
    WHERE rank = ?2 AND model_id = ?1
    ORDER BY share DESC, length(form), form, metric LIMIT ?3
),
others AS (
    SELECT entry.id, result.metric, detail, measured, modelled,
           verdict || CASE verdict WHEN 'uncertain' THEN ': ' || reason
                                   WHEN 'differs' THEN ', for another cause' ELSE '' END,
           1 + (verdict = 'uncertain')
    FROM model_groups AS finding
    CROSS JOIN model_forms AS entry ON entry.class_id = finding.class_id
    CROSS JOIN model_verdicts AS result ON (model_form_id, result.metric) = (entry.id, finding.metric)
    WHERE finding.model_id = ?1 AND rank = ?2 AND measured IS NOT NULL
      AND NOT EXISTS (SELECT 1 FROM model_faults WHERE model_form_id = entry.id AND +rank = ?2)
    ORDER BY verdict = 'uncertain', entry.share DESC, length(form), form LIMIT ?3 / 2
)
SELECT form, llvm_opcode AS opcode, metric, detail AS "where",
       iif(typeof(measured) = 'real', printf('%.2f', measured), measured) AS measured,
       iif(typeof(modelled) = 'real', printf('%.4g', round(modelled, 2)), modelled) AS modelled, verdict
FROM (SELECT * FROM own UNION ALL SELECT * FROM others) CROSS JOIN model_forms USING (id)
ORDER BY part, share DESC, length(form), form, metric;

-- name: rest_of_members
SELECT printf('The table has the most used of its %d verdicts. `opsweep query "SELECT * FROM '
              || 'model_finding_forms WHERE model_id = %d AND rank = %d"` lists them all.', count(*), ?1, ?2)
FROM (SELECT DISTINCT model_form_id, metric
      FROM model_faults INDEXED BY model_faults_by_rank CROSS JOIN model_forms ON id = model_form_id
      WHERE rank = ?2 AND model_id = ?1)
HAVING count(*) > ?3;

-- name: job
-- The job behind the example's figure, and that figure net of helpers.
WITH example AS (
    SELECT forms.id, finding.metric, detail, measured
    FROM model_groups AS finding
    JOIN model_forms AS entry ON entry.id = example_id
    CROSS JOIN model_evidence AS result ON (model_form_id, result.metric, result.rank) = (entry.id, finding.metric, ?2)
    JOIN forms ON (forms.form, forms.run_id) = (entry.form, result.run_id)
    WHERE finding.model_id = ?1 AND finding.rank = ?2
),
chosen (job_id, net, blocker, blocker_cycles, blocker_count, ports, distance) AS (
    SELECT job_id, cycles, NULL, NULL, NULL, NULL, coalesce(abs(cycles - measured), 0)
    FROM example JOIN pairs ON form_id = example.id
    WHERE source || ' -> ' || destination = detail
      AND CASE metric WHEN 'idiom' THEN data = 'same-register'
                      WHEN 'false-dependency' THEN data = metric
                      ELSE data IN ('ordinary', 'small', 'large', 'paced') END
    UNION ALL
    SELECT job_id, cycles, NULL, NULL, NULL, NULL, 1000
    FROM example JOIN form_throughputs ON form_id = example.id
    WHERE metric IN ('throughput', 'uops', 'ports') AND data = 'ordinary'
    UNION ALL
    -- For ports, the narrowest set that holds the port that differs most, or else the one that holds
    -- most of the form. For uops, the no-ops.
    SELECT job_id, jobs.cycles, blocker.form,
           coalesce(blocker.cycles, jobs.cycles / (blocker_copies + helpers + reading)),
           blocker_copies + iif(metric = 'uops', helpers, 0), blocker.ports,
           CASE
               WHEN metric = 'uops' THEN 0
               WHEN EXISTS (SELECT 1 FROM port_sets CROSS JOIN port_set_members ON set_id = port_sets.id
                            WHERE (port_sets.run_id, port_sets.ports, port)
                                  = (blocker.run_id, blocker.ports, detail))
                   THEN length(blocker.ports)
               ELSE 500 - 20 * round(reading) + length(blocker.ports)
           END - job_id / 1e9
    FROM example
    JOIN jobs ON form_id = example.id
    JOIN port_experiments ON job_id = jobs.id
    JOIN port_blockers AS blocker ON blocker.id = blocker_id
    WHERE reading IS NOT NULL AND jobs.cycles > 0
      AND metric = iif(blocker.kind = 'filler', 'uops', 'ports') AND (metric = 'uops' OR blocker.ports NOTNULL)
)
SELECT sqlar_uncompress(start.data, start.size), setup, sqlar_uncompress(code.data, code.size),
       rewind, unroll, loop_register, copies, jobs.cycles, net, blocker,
       blocker_cycles, blocker_count, ports
FROM chosen
JOIN jobs ON jobs.id = chosen.job_id
JOIN snippets ON snippets.job_id = jobs.id
JOIN contents AS start ON start.id = state_id
JOIN contents AS code ON code.id = body_id
ORDER BY distance;
