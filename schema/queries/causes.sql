-- name: differences
SELECT entry.id, class_id, entry.share, coalesce(same_register_share, 0), metric,
       iif(measured = 'yes', 1, measured), condition
FROM judged
CROSS JOIN model_verdicts ON model_form_id = judged.id
CROSS JOIN model_forms AS entry ON entry.id = judged.id
LEFT JOIN usage ON usage.form = entry.form
WHERE ?1 AND verdict = 'differs' ORDER BY judged.id;

-- name: load_allowances
-- For each width of vector up to ?2, the ReadAdvance that most forms with a load have.
WITH votes AS (
    SELECT vector_bits, latency - modelled AS advance, count(*) AS votes
    FROM judged
    CROSS JOIN forms ON forms.id = latency_id
    CROSS JOIN model_pairs ON model_form_id = judged.id
    WHERE ?1 AND loads AND source GLOB 'op?' AND modelled < latency AND vector_bits BETWEEN 0 AND ?2
    GROUP BY 1, 2
)
SELECT vector_bits, advance, max(votes) FROM votes GROUP BY vector_bits;

-- name: pairs
-- Those of entry ?1, which was measured as form ?2.
SELECT source, end_name, source || ' -> ' || destination, measured, shift, modelled, verdict = 'differs',
       (SELECT is_so_in_generic FROM pairs CROSS JOIN simulated ON pair_id = pairs.id
        WHERE form_id = ?2 AND (pairs.source, pairs.destination) = (path.source, path.destination))
FROM model_paths AS path WHERE model_form_id = ?1 ORDER BY position;

-- name: port_difference
SELECT misplaced, still_misplaced, only_measured, only_modelled, round(ratio, 2), modelled = ''
FROM port_differences WHERE form_id = ?1;

-- name: class_verdicts
SELECT total(verdict = 'agrees'), total(verdict = 'differs'), total(verdict = 'uncertain')
FROM model_forms CROSS JOIN model_verdicts ON (model_form_id, metric) = (id, ?2)
WHERE class_id = ?1 AND measured IS NOT NULL;

-- name: facts
SELECT name, measured,
       printf('The model sets the %s to %g, where the CPU has %g.', replace(name, '_', ' '), modelled,
              round(measured))
FROM model_facts WHERE model_id = ?1 AND verdict = 'differs';

-- name: add
INSERT INTO model_groups VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15);

-- name: add_fact
INSERT INTO model_groups (model_id, rank, metric, score, cause, file, share, differing, agreeing,
                          uncertain, advice, classes)
VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, 0, 0, 0, 'edit', 0);

-- name: add_fault
INSERT OR IGNORE INTO model_faults VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9);
