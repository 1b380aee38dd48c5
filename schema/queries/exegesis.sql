-- name: cpus
SELECT id, uarch, kind = 'import' FROM runs WHERE id IN (SELECT cpu FROM scope);

-- name: results
-- For mode ?1, the forms in the JSON list ?2, or all. A user's snippet has one time for both modes.
WITH wanted AS MATERIALIZED (SELECT value AS form, min(key) AS position FROM json_each(?2) GROUP BY 1),
chosen AS (
    SELECT results.*, position, ?1 = 'latency' AND runs.kind != 'measure' AS is_chain,
           runs.ssbd AS has_ssbd
    FROM scope_summary AS results
    JOIN runs ON runs.id = results.run_id
    LEFT JOIN wanted ON wanted.form = results.form
    WHERE ?2 IS NULL OR position IS NOT NULL
),
sourced AS MATERIALIZED (
    SELECT *, coalesce(
        iif(is_chain,
            (SELECT job_id FROM pairs
             WHERE form_id = latency_id AND in_summary ORDER BY cycles DESC),
            (SELECT job_id FROM form_throughputs WHERE form_id = throughput_id AND data = 'ordinary')),
        (SELECT min(id) FROM jobs WHERE form_id = chosen.form_id)) AS job_id,
        iif(?1 = 'uops', ports_status, iif(is_chain, latency_status, throughput_status)) AS own_status,
        iif(?1 = 'uops', ports_reason, iif(is_chain, latency_reason, throughput_reason)) AS own_reason
    FROM chosen
)
SELECT form, encoding, mnemonic IS NULL, skip_reason IS NOT NULL,
       iif(?1 = 'uops', sourced.uops, iif(is_chain, latency_max, throughput)),
       coalesce(skip_reason, jobs.error,
                iif(?1 = 'uops', coalesce(own_reason, 'its uops could not be told apart'),
                    iif(is_chain, 'no pair of its operands has an exact latency', 'it has no result')
                    || coalesce(': ' || own_reason, ''))),
       substr(iif(own_status IN ('unstable', 'failed'),
                  '; the measurement ' || iif(own_status = 'failed', 'failed in part', 'did not settle')
                  || coalesce(': ' || own_reason, ''), '')
              || iif(?1 = 'uops', coalesce('; ports ' || sourced.ports, ''), '')
              || iif(has_ssbd, '; measured with Speculative Store Bypass Disable on', '')
              || coalesce('; ' || note, ''), 3),
       ports_id, sourced.job_id, coalesce(unroll * coalesce(body_instructions, copies), 1)
FROM sourced
LEFT JOIN jobs ON jobs.id = sourced.job_id
LEFT JOIN snippets ON snippets.job_id = sourced.job_id
ORDER BY position, sourced.form_id;

-- name: imported_ports
SELECT port, value FROM job_counts
WHERE role = 'port'
  AND job_id = (SELECT min(id) FROM jobs WHERE form_id = ?1 AND kind = 'uops' AND state = 'done');

-- name: resizable
-- Waiting jobs whose loop is nothing but copies of the body, in any number.
SELECT job_id, body, max(1, (?2 + body_instructions - 1) / body_instructions)
FROM jobs JOIN snippets ON job_id = jobs.id
WHERE run_id = ?1 AND state = 'pending' AND kind IN ('throughput', 'latency', 'helper')
  AND unroll > 1 AND length(rewind) = 0 AND body_instructions > 0;

-- name: resize_snippet
UPDATE snippets SET body = ?2, unroll = 1, body_instructions = body_instructions * ?3
WHERE job_id = ?1;

-- name: resize_job
UPDATE jobs SET copies = copies * ?2 WHERE id = ?1;

-- name: has_results
SELECT count(*) FROM summary WHERE run_id = ?1 AND status IN ('ok', 'unstable');

-- name: aggregate
-- Gives every run the figure that ?2 picks for mode ?1 from all of them. The runs take turns among
-- ?3 loop sizes, and the size with the least figure wins.
WITH readings AS (
    SELECT form, forms.run_id % ?3 AS size, forms.id,
           ?1 = 'latency' AND kind != 'measure' AS is_chain,
           iif(?1 = 'uops', uops, iif(?1 = 'latency' AND kind != 'measure', latency_max, throughput))
               AS value,
           iif(?1 = 'latency' AND kind != 'measure',
               (SELECT spread FROM pairs WHERE form_id = forms.id AND cycles = latency_max),
               (SELECT min(spread) FROM form_throughputs WHERE form_id = forms.id)) AS spread
    FROM forms JOIN form_results ON form_id = forms.id JOIN runs ON runs.id = forms.run_id
    WHERE value IS NOT NULL
),
ranked AS (
    SELECT *, row_number() OVER (PARTITION BY form, size ORDER BY value) AS position,
           count(*) OVER (PARTITION BY form, size) AS n,
           first_value(value) OVER (PARTITION BY form, size ORDER BY spread NULLS LAST) AS steadiest
    FROM readings
),
by_size AS (
    SELECT form, CASE ?2 WHEN 'min' THEN min(value) WHEN 'max' THEN max(value)
                         WHEN 'mean' THEN avg(value) WHEN 'min-variance' THEN min(steadiest)
                         ELSE min(value) FILTER (WHERE position = (n + 1) / 2) END AS value
    FROM ranked GROUP BY form, size
),
best AS MATERIALIZED (SELECT form, min(value) AS value FROM by_size GROUP BY form)
UPDATE form_results
SET uops = iif(?1 = 'uops', best.value, uops), latency_max = iif(is_chain, best.value, latency_max),
    throughput = iif(?1 != 'uops' AND NOT is_chain, best.value, throughput)
FROM readings JOIN best USING (form)
WHERE form_id = readings.id;
