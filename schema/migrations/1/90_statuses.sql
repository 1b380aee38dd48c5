-- Format 1 had one status for a form. It stays, as the worst of the figures' statuses, and the
-- stored qualities tell which figures it came from. Ranks are 1 for ok, 2 for unstable and 3 for
-- failed, or 0 for a figure that was not measured.
WITH troubles AS MATERIALIZED (
    SELECT form_id, min(error) FILTER (WHERE kind = 'latency') AS latency_error,
           min(error) FILTER (WHERE kind NOT IN ('latency', 'ports', 'uops')) AS throughput_error,
           min(error) FILTER (WHERE kind = 'uops') AS ports_error,
           max(kind = 'ports' AND quality = 'unstable') AS has_unsettled_ports
    FROM jobs WHERE state = 'failed' OR quality = 'unstable' GROUP BY form_id
),
chains AS MATERIALIZED (
    SELECT form_id, max(cycles NOTNULL AND NOT is_upper_bound) AS has_exact,
           min(source || ' -> ' || destination || ': ' || coalesce(reason, 'its samples did not settle'))
               FILTER (WHERE quality != 'good' AND NOT is_upper_bound) AS doubt,
           iif(count(cycles) > 0, 'its chains give only upper bounds', min(reason)) AS absence
    FROM pairs WHERE data NOT IN ('same-register', 'subnormal') GROUP BY form_id
),
evidence AS (
    SELECT results.form_id, latency_min, throughput, results.uops, results.ports,
           CASE status WHEN 'ok' THEN 1 WHEN 'unstable' THEN 2 ELSE 3 END AS form_rank,
           latency_error, throughput_error, ports_error, chains.doubt AS latency_doubt,
           iif(best.quality != 'good', coalesce(best.reason, 'its samples did not settle'), NULL)
               AS throughput_doubt,
           iif(has_unsettled_ports, 'one of its port experiments did not settle', NULL) AS ports_doubt,
           iif(has_exact, NULL, chains.absence) AS latency_absence,
           iif(form_ports.ports IS NULL, form_ports.reason, NULL) AS ports_absence
    FROM form_results AS results
    LEFT JOIN troubles USING (form_id)
    LEFT JOIN chains USING (form_id)
    LEFT JOIN form_ports USING (form_id)
    LEFT JOIN form_throughputs AS best ON best.form_id = results.form_id AND best.data = 'ordinary'
    WHERE status IN ('ok', 'unstable', 'failed')
),
-- Ports and uops were inferred from the throughput. An import was ok if any benchmark was.
ranked AS (
    SELECT *,
           iif(latency_error NOTNULL AND form_rank = 3, 3,
               (coalesce(latency_min, latency_absence) NOTNULL) * min(form_rank, 1 + (latency_doubt NOTNULL)))
               AS latency_rank,
           iif(throughput_error NOTNULL AND form_rank = 3, 3,
               (throughput NOTNULL) * min(form_rank, 1 + (throughput_doubt NOTNULL))) AS throughput_rank,
           iif(ports_error NOTNULL AND form_rank = 3, 3,
               (coalesce(uops, ports, ports_absence) NOTNULL)
               * min(form_rank, 1 + (coalesce(ports_doubt, throughput_doubt) NOTNULL))) AS ports_rank
    FROM evidence
),
-- Where no figure explains the form's status, all that it has get it.
shared AS (
    SELECT *, max(latency_rank, throughput_rank, ports_rank) < form_rank AS is_shared,
           iif(form_rank > 1,
               coalesce('its throughput is in doubt: ' || throughput_doubt,
                        'the run had one status for all figures'), NULL) AS shared_reason
    FROM ranked
),
judged AS MATERIALIZED (
    SELECT form_id, iif(is_shared AND latency_rank, form_rank, latency_rank) AS latency_rank,
           iif(is_shared AND (throughput_rank OR latency_rank + ports_rank = 0), form_rank, throughput_rank)
               AS throughput_rank,
           iif(is_shared AND ports_rank, form_rank, ports_rank) AS ports_rank,
           coalesce(latency_error, latency_doubt, shared_reason) AS latency_trouble,
           coalesce(throughput_error, throughput_doubt, shared_reason) AS throughput_trouble,
           coalesce(ports_error, ports_doubt, shared_reason) AS ports_trouble, latency_absence, ports_absence,
           '[null, "ok", "unstable", "failed"]' AS statuses
    FROM shared
)
UPDATE form_results
SET latency_status = statuses ->> latency_rank, throughput_status = statuses ->> throughput_rank,
    ports_status = statuses ->> ports_rank,
    latency_reason = iif(latency_rank > 1, latency_trouble, iif(latency_min ISNULL, latency_absence, NULL)),
    throughput_reason = iif(throughput_rank > 1, throughput_trouble, NULL),
    ports_reason = iif(ports_rank > 1, ports_trouble, iif(ports ISNULL, ports_absence, NULL))
FROM judged WHERE judged.form_id = form_results.form_id;

UPDATE form_results SET latency_status = status, throughput_status = status, ports_status = status
WHERE status = 'skipped';

-- Format 1 called a figure ok while later jobs could still change it.
UPDATE form_results
SET status = iif(status = 'ok', 'unstable', status),
    latency_status = iif(latency_status = 'ok', 'unstable', latency_status),
    throughput_status = iif(throughput_status = 'ok', 'unstable', throughput_status),
    ports_status = iif(ports_status = 'ok', 'unstable', ports_status),
    latency_reason = iif(latency_status = 'ok', doubt, latency_reason),
    throughput_reason = iif(throughput_status = 'ok', doubt, throughput_reason),
    ports_reason = iif(ports_status = 'ok', doubt, ports_reason)
FROM (SELECT forms.id, 'the run is unfinished, and later jobs might have changed this figure' AS doubt
      FROM runs JOIN forms ON run_id = runs.id WHERE finished_at IS NULL AND kind = 'sweep') AS unfinished
WHERE unfinished.id = form_id;
