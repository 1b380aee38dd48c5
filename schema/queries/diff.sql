-- name: cpus
SELECT count(*), group_concat(printf('run %d on %s (%s%s)', id, cpu_model, uarch,
                                     ', microcode ' || microcode), ', ')
FROM runs WHERE id IN (SELECT cpu FROM scope);

-- name: figures
-- Each settled figure with its noise; two differ by more than the sum of theirs. Runs differ more
-- than the samples of one run, so the noise has a floor besides the spread. Upper bounds are whole
-- chains, and are compared only with upper bounds.
SELECT form, 'status' AS metric, '' AS detail, iif(status = 'failed', 'failed', 'measured'), 0, 0
FROM scope_summary WHERE status IN ('ok', 'unstable', 'failed')
UNION ALL
SELECT form, 'latency',
       source || ' -> ' || destination || iif(data = 'ordinary', '', ', ' || data)
       || iif(is_upper_bound, ', at most', ''),
       cycles, iif(is_upper_bound, 0.3, 0.15) + 0.03 * max(cycles, coalesce(round_trip, 0))
               + coalesce(spread, 0), 1
FROM scope CROSS JOIN forms ON forms.id = latency_id CROSS JOIN pairs ON pairs.form_id = latency_id
WHERE cycles IS NOT NULL AND quality = 'good'
UNION ALL
SELECT form, 'throughput', iif(data = 'ordinary', '', data), cycles,
       0.015 + 0.05 * cycles + coalesce(spread, 0), 0.1
FROM scope CROSS JOIN forms ON forms.id = throughput_id
CROSS JOIN form_throughputs AS best ON best.form_id = throughput_id
WHERE quality = 'good'
UNION ALL
SELECT form, 'uops', '', uops, 0.25 + 0.05 * uops, 1 FROM scope_summary
WHERE uops IS NOT NULL AND status = 'ok'
UNION ALL
SELECT form, 'ports', '', ports, 0, 0 FROM scope_summary WHERE ports IS NOT NULL AND status = 'ok'
ORDER BY 1, 2, 3;
