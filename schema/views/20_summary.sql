CREATE VIEW summary AS
SELECT forms.run_id, forms.form, forms.mnemonic, forms.isa, results.status, results.latency_min,
       results.latency_max, results.throughput, results.uops, results.ports,
       coalesce(results.note, forms.note) AS note, results.latency_status, results.throughput_status,
       results.ports_status, results.latency_reason, results.throughput_reason, results.ports_reason
FROM forms
LEFT JOIN form_results AS results ON results.form_id = forms.id;

-- Which run speaks for each figure of a form: among the rows of one CPU and name, that with the
-- greatest rank. First comes a finished run that has the figure or a reason for having none, then
-- an unfinished one, then one that failed; among equals, the newest. A rank is NULL if the run says
-- nothing of the figure, and its low 40 bits are the form's id. A form with no figure at all is
-- taken from a run that has a status for it.
CREATE VIEW figure_ranks AS
WITH ordered AS (
    SELECT id, kind, cpu_signature, cpu_model, row_number() OVER (ORDER BY started_at, id) << 40 AS age,
           iif(finished_at IS NULL, 2, 3) << 60 AS measured, 1 << 60 AS failed
    FROM runs
),
ranks AS (
    SELECT forms.id AS form_id, form, run_id, kind, cpu_signature, cpu_model,
           age + forms.id + ((status NOTNULL) << 59) AS any_rank,
           age + forms.id + CASE WHEN latency_status = 'failed' THEN failed
                                 WHEN coalesce(latency_min, latency_reason) NOTNULL THEN measured
                            END AS latency_rank,
           age + forms.id + CASE WHEN throughput_status = 'failed' THEN failed
                                 WHEN coalesce(throughput, throughput_reason) NOTNULL THEN measured
                            END AS throughput_rank,
           age + forms.id + CASE WHEN ports_status = 'failed' THEN failed
                                 WHEN coalesce(uops, ports, ports_reason) NOTNULL THEN measured
                            END AS ports_rank
    FROM forms JOIN ordered ON ordered.id = run_id LEFT JOIN form_results ON form_id = forms.id
)
SELECT form_id, form, run_id, kind, cpu_signature, cpu_model, latency_rank, throughput_rank, ports_rank,
       max(any_rank, coalesce(latency_rank, 0), coalesce(throughput_rank, 0), coalesce(ports_rank, 0))
           AS form_rank
FROM ranks;

-- For each CPU and form, each figure with its status from the sweep that ranks first for it.
CREATE VIEW latest AS
WITH chosen AS (
    SELECT form, max(form_rank) % (1 << 40) AS form_id,
           coalesce(max(latency_rank), max(form_rank)) % (1 << 40) AS latency_id,
           coalesce(max(throughput_rank), max(form_rank)) % (1 << 40) AS throughput_id,
           coalesce(max(ports_rank), max(form_rank)) % (1 << 40) AS ports_id
    FROM figure_ranks WHERE kind = 'sweep' GROUP BY form, cpu_signature, cpu_model
)
SELECT forms.run_id, chosen.form, forms.mnemonic, forms.isa,
       CASE
           WHEN 'failed' IN (latency.latency_status, throughput.throughput_status, ports.ports_status)
               THEN 'failed'
           WHEN 'unstable' IN (latency.latency_status, throughput.throughput_status, ports.ports_status)
               THEN 'unstable'
           ELSE coalesce(latency.latency_status, throughput.throughput_status, ports.ports_status,
                         results.status)
       END AS status,
       latency.latency_min, latency.latency_max, throughput.throughput, ports.uops, ports.ports,
       coalesce(results.note, forms.note) AS note, runs.uarch, runs.cpu_model, latency.latency_status,
       throughput.throughput_status, ports.ports_status, latency.latency_reason,
       throughput.throughput_reason, ports.ports_reason,
       (SELECT run_id FROM forms WHERE id = latency_id) AS latency_run_id,
       (SELECT run_id FROM forms WHERE id = throughput_id) AS throughput_run_id,
       (SELECT run_id FROM forms WHERE id = ports_id) AS ports_run_id, runs.core_type, runs.ssbd
FROM chosen
CROSS JOIN forms ON forms.id = chosen.form_id
CROSS JOIN runs ON runs.id = forms.run_id
LEFT JOIN form_results AS results ON results.form_id = chosen.form_id
LEFT JOIN form_results AS latency ON latency.form_id = latency_id
LEFT JOIN form_results AS throughput ON throughput.form_id = throughput_id
LEFT JOIN form_results AS ports ON ports.form_id = ports_id;

CREATE VIEW latencies AS
SELECT forms.run_id, forms.form, pairs.source, pairs.destination,
       iif(pairs.is_eliminated AND pairs.data = 'ordinary', 'eliminated', pairs.data) AS data,
       pairs.cycles, pairs.is_upper_bound, pairs.spread, pairs.quality, pairs.reason, pairs.job_id,
       pairs.in_summary
FROM forms JOIN pairs ON pairs.form_id = forms.id;

CREATE VIEW throughputs AS
SELECT forms.run_id, forms.form, best.data, best.cycles, best.spread, best.quality, best.reason,
       jobs.label AS variant, best.job_id
FROM forms
JOIN form_throughputs AS best ON best.form_id = forms.id
LEFT JOIN jobs ON jobs.id = best.job_id;

CREATE VIEW failures AS
SELECT run_id, form, skip_reason AS reason, NULL AS job_id FROM forms WHERE skip_reason IS NOT NULL
UNION ALL
SELECT jobs.run_id, coalesce(forms.form, jobs.label), jobs.error, jobs.id
FROM job_rows AS failed CROSS JOIN jobs ON jobs.id = failed.id LEFT JOIN forms ON forms.id = jobs.form_id
WHERE failed.step = 3; -- as the index of failed jobs has it
