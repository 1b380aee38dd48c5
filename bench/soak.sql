-- A row for each thing that is wrong with a disturbed series of sweeps. `calm` holds undisturbed ones.
SELECT 'runs: ' || count(*) FROM runs LEFT JOIN repeats ON run_id = id
GROUP BY cpu_signature HAVING count(*) IS NOT max(count);
SELECT 'job ' || id || ' is ' || state || ': ' || coalesce(error, '') FROM jobs
WHERE state != 'done' AND NOT (state = 'failed' AND error IN (SELECT reason FROM calm.failures));
SELECT 'job ' || id || ' has lost or doubled samples' FROM jobs
WHERE sample_count != (SELECT count(*) FROM samples WHERE job_id = id);
SELECT 'job ' || min(id) || ' was planned twice' FROM jobs WHERE label = 'direct'
GROUP BY form_id, pair_id, label, data HAVING count(*) > 1;
SELECT 'forms: ' || count(*) FROM summary GROUP BY run_id
HAVING count(status) != (SELECT count(*) FROM calm.summary WHERE run_id = 1);
SELECT form || ' failed' FROM summary
WHERE status = 'failed' AND form IN (SELECT form FROM calm.summary WHERE status != 'failed');

-- Each ok figure must be one that an undisturbed sweep gives too: the same ports and uops, and cycles
-- within 5% and 0.02. A figure that they do not agree on among themselves has no value to hold it to.
CREATE TEMP TABLE figures AS
SELECT is_calm, cpu_signature, form, key AS figure, value ->> 1 AS value,
       key IN ('uops', 'ports') AS is_exact
FROM (SELECT 0 AS is_calm, cpu_signature, summary.* FROM main.summary JOIN main.runs ON id = run_id
      UNION ALL
      SELECT 1, cpu_signature, summary.* FROM calm.summary JOIN calm.runs ON id = run_id),
     json_each(json_object('throughput', json_array(throughput_status, throughput),
                           'latency_min', json_array(latency_status, latency_min),
                           'latency_max', json_array(latency_status, latency_max),
                           'uops', json_array(ports_status, uops),
                           'ports', json_array(ports_status, ports)))
WHERE value ->> 0 = 'ok';

WITH agreed AS (
    SELECT cpu_signature, form, figure, min(value) AS least, max(value) AS most FROM figures WHERE is_calm
    GROUP BY 1, 2, 3
    HAVING count(value) = 0
        OR count(value) = count(*) AND iif(is_exact, most = least, most <= 1.05 * least + 0.02)
)
SELECT printf('%s: %s reads %s for %s', form, figure, quote(value), quote(least))
FROM figures JOIN agreed USING (cpu_signature, form, figure)
WHERE NOT is_calm
  AND iif(is_exact OR value ISNULL OR least ISNULL, value IS NOT least,
          value NOT BETWEEN 0.95 * least - 0.02 AND 1.05 * most + 0.02);
