-- What each port counter read in a form's fastest throughput job that has no helper instructions,
-- since those would be counted too. One counter may cover several ports, as p23A does. The body of
-- a branch has one comparison before all its copies.
CREATE VIEW counted_port_pressure AS
SELECT forms.run_id, forms.form, job_counts.port, job_counts.value AS uops
FROM runs
JOIN forms ON forms.run_id = runs.id
JOIN form_throughputs AS best ON best.form_id = forms.id AND best.data = 'ordinary'
JOIN job_counts ON job_counts.role = 'port' AND job_counts.job_id = iif(runs.kind != 'sweep', best.job_id, (
    SELECT jobs.id FROM jobs JOIN snippets ON snippets.job_id = jobs.id
    WHERE form_id = forms.id AND kind = 'throughput' AND data = 'ordinary' AND state = 'done'
      AND body_instructions <= copies + forms.is_branch
    ORDER BY quality, cycles LIMIT 1))
WHERE runs.id IN (SELECT run_id FROM events WHERE role = 'port');

-- An inferred port gives way to a counter that covers it.
CREATE VIEW port_pressure AS
SELECT run_id, form, port, uops, 'counted' AS method FROM counted_port_pressure
UNION ALL
SELECT run_id, form, port, uops, 'inferred' FROM inferred_port_pressure AS inferred
WHERE NOT EXISTS (
    SELECT 1 FROM counted_port_pressure AS counted
    WHERE (counted.form, counted.run_id) = (inferred.form, inferred.run_id)
      AND counted.port IN (SELECT counted_as FROM port_sets JOIN port_set_members ON set_id = id
                           WHERE (run_id, port) = (inferred.run_id, inferred.port)));
