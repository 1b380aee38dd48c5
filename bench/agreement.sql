-- How well runs 1 and 2 agree. A result that only one of them has counts as a disagreement.
WITH numbers (results, run_id, name, value) AS (
    SELECT 'throughputs', run_id, form || data, cycles FROM throughputs
    UNION ALL
    SELECT 'latencies', run_id, form || source || destination || replace(data, 'eliminated', 'ordinary'),
           cycles
    FROM latencies WHERE cycles NOTNULL
    UNION ALL
    SELECT 'summary figures', run_id, form || figure.key, figure.value
    FROM summary, json_each(json_array(latency_min, latency_max, throughput)) AS figure
    WHERE figure.value NOTNULL
),
verdicts (results, agrees) AS (
    SELECT results, count(*) = 2 AND max(value) - min(value) <= max(0.02, 0.02 * min(value))
    FROM numbers GROUP BY results, name
    UNION ALL
    SELECT 'ports', count(ports) = 2 AND min(ports) = max(ports)
    FROM summary GROUP BY form HAVING count(ports) > 0
)
SELECT results, count(*) AS compared, round(100.0 * avg(agrees), 2) AS percent_agreeing
FROM verdicts GROUP BY results;
