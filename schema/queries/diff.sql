-- name: cpus
SELECT count(*), group_concat(printf('run %d on %s (%s%s)', id, cpu_label, uarch,
                                     ', microcode ' || microcode), ', ')
FROM runs WHERE id IN scope_cpus;

-- name: figures
-- Each figure with its noise; two differ by more than the sum of theirs. Runs differ more than the
-- samples of one run, so the noise has a floor besides the spread. Bounds are compared
-- only with bounds. Each form has a row with no metric, to be counted by.
WITH results AS MATERIALIZED (
    SELECT form, latency_id, throughput_id, ports_id, uops, ports, latency_status, throughput_status, ports_status,
           latency_reason, throughput_reason, ports_reason
    FROM scope_summary WHERE status IN ('ok', 'unstable', 'failed')
),
statuses (form, figure, status, reason) AS (
    SELECT form, 'latency', latency_status, latency_reason FROM results
    UNION ALL SELECT form, 'throughput', throughput_status, throughput_reason FROM results
    UNION ALL SELECT form, 'ports', ports_status, ports_reason FROM results
)
SELECT form, '' AS metric, '' AS detail, '' AS figure, 0 AS noise, 0 AS offset, 1 AS is_settled,
       NULL AS reason
FROM results
UNION ALL
SELECT form, 'status', figure, iif(status = 'failed', 'failed', 'measured'), 0, 0, 1,
       iif(status = 'failed', reason, NULL)
FROM statuses WHERE status NOTNULL
UNION ALL
SELECT form, 'latency',
       source || ' -> ' || destination || iif(data = 'ordinary', '', ', ' || data)
       || iif(is_upper_bound, ', at most', ''),
       cycles, iif(is_upper_bound, 0.3, 0.15) + 0.03 * max(cycles, coalesce(round_trip, 0))
               + coalesce(spread, 0), 1, quality = 'good', NULL
FROM results CROSS JOIN pairs ON pairs.form_id = latency_id WHERE cycles IS NOT NULL
UNION ALL
SELECT form, 'throughput', iif(data = 'ordinary', '', data), cycles,
       0.015 + 0.05 * cycles + coalesce(spread, 0), 0.1,
       quality = 'good' AND (data != 'ordinary' OR throughput_status IS NOT 'unstable'), NULL
FROM results CROSS JOIN form_throughputs AS best ON best.form_id = throughput_id
UNION ALL
SELECT form, 'uops', coalesce((SELECT uops_bound FROM form_ports WHERE form_id = ports_id), ''), uops,
       0.25 + 0.05 * uops, 1, ports_status = 'ok', NULL
FROM results WHERE uops IS NOT NULL
UNION ALL
SELECT form, 'ports', '', ports, 0, 0, ports_status = 'ok', NULL FROM results WHERE ports IS NOT NULL
UNION ALL
SELECT name, 'core', unit, value, 0.05 * abs(value) + iif(unit = 'cycles', 0.15, 0), 0.1, status = 'ok', NULL
FROM scope_facts WHERE value IS NOT NULL
ORDER BY 1, 2, 3;
