-- Every raw reading, rejected ones too. Measured values are per body.
CREATE VIEW counts AS
WITH builtin (event, role) AS (
    VALUES ('cycles', 'cycles'), ('context-switches', 'validation'), ('page-faults', 'validation'),
           ('clock-drift', 'validation'), ('sibling-probe', 'validation')
)
SELECT jobs.run_id, forms.form, samples.job_id, samples.sample, builtin.event, builtin.role,
       CASE builtin.event
           WHEN 'cycles' THEN samples.cycles
           WHEN 'context-switches' THEN samples.context_switches
           WHEN 'page-faults' THEN samples.page_faults
           WHEN 'clock-drift' THEN samples.drift_ppm / 1e6
           ELSE samples.probe_ppm / 1e6
       END AS value,
       samples.rejected_reason
FROM jobs
LEFT JOIN forms ON forms.id = jobs.form_id
JOIN samples ON samples.job_id = jobs.id
CROSS JOIN builtin;
