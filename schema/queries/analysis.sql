-- name: sweep
-- No row unless run ?1 is a sweep.
SELECT uarch, cpu_label, finished_at ISNULL OR json_array_length(settings, '$.modes') < 4
FROM runs WHERE id = ?1 AND kind = 'sweep';

-- name: is_of_cpu
SELECT count(*) FROM runs WHERE (id, cpu_signature, cpu_model) = (?1, ?2, ?3);

-- name: skip_reason
-- Why sweep ?1 did not run form ?2.
SELECT skip_reason FROM forms WHERE (run_id, form) = (?1, ?2) AND skip_reason NOTNULL;

-- name: timings
-- Of each snippet of run ?1, in the order in which they were added.
SELECT coalesce(results.status, 'failed'), jobs.cycles, coalesce(skip_reason, error, jobs.reason)
FROM forms
LEFT JOIN form_results AS results ON results.form_id = forms.id
LEFT JOIN jobs ON jobs.form_id = forms.id AND kind = 'throughput'
WHERE forms.run_id = ?1
ORDER BY forms.id;
