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
       samples.rejected_reason, builtin.event AS identity
FROM jobs
LEFT JOIN forms ON forms.id = jobs.form_id
JOIN samples ON samples.job_id = jobs.id
CROSS JOIN builtin
UNION ALL
SELECT jobs.run_id, forms.form, samples.job_id, samples.sample, events.event, events.role,
       1.0 * (readings.counts ->> events.counter) / readings.bodies, samples.rejected_reason,
       events.identity
FROM jobs
LEFT JOIN forms ON forms.id = jobs.form_id
JOIN sample_counts AS readings ON readings.job_id = jobs.id
JOIN samples ON (samples.job_id, samples.sample) = (readings.job_id, readings.sample)
JOIN events ON events.run_id = jobs.run_id AND events.role != 'cycles'
WHERE readings.counts ->> events.counter IS NOT NULL;

-- Each finished job's median of each measured resource, per copy. The roles are 'uops', 'port' and
-- 'user'. A resource that is a sum is named `a + b`.
CREATE VIEW job_counts AS
SELECT jobs.id AS job_id,
       (SELECT group_concat(event, ' + ') FROM events AS terms
        WHERE (terms.run_id, terms.resource) = (events.run_id, events.resource)) AS event,
       events.role, events.port, medians.value / jobs.copies AS value,
       (SELECT group_concat(identity, ' + ') FROM events AS terms
        WHERE (terms.run_id, terms.resource) = (events.run_id, events.resource)) AS identity
FROM jobs
JOIN job_medians AS medians ON medians.job_id = jobs.id
JOIN events ON (events.run_id, events.position) = (jobs.run_id, medians.resource)
WHERE jobs.state = 'done';
