-- name: totals
SELECT count(*) FILTER (WHERE status = 'ok'), count(*) FILTER (WHERE status = 'unstable'),
       count(*) FILTER (WHERE status = 'failed'), count(*) FILTER (WHERE status = 'skipped'),
       coalesce(min(form) FILTER (WHERE form = 'imul r64, r64'), min(form) FILTER (WHERE status = 'ok'))
FROM summary WHERE run_id = ?1;

-- name: forms
SELECT count(*) FROM forms WHERE run_id = ?1;

-- name: results
SELECT run_id, form, status, latency_min, latency_max, throughput, uops, ports
FROM summary WHERE run_id IN (SELECT value FROM json_each('[' || ?1 || ']')) ORDER BY form, run_id;

-- name: collectable
SELECT id, meter, cpu_signature, (SELECT group_concat(value) FROM json_each(settings, '$.events')),
       version
FROM runs
WHERE id = coalesce(?1, id) AND finished_at IS NULL AND kind != 'import'
ORDER BY id;

-- name: has_begun
SELECT EXISTS (SELECT 1 FROM forms WHERE run_id = ?1) OR EXISTS (SELECT 1 FROM jobs WHERE run_id = ?1);

-- name: status
-- Each count comes from an index.
WITH tallies AS MATERIALIZED (
    SELECT id AS run_id,
           (SELECT count(*) FROM job_rows WHERE run_id = runs.id) AS total,
           (SELECT count(*) FROM job_rows INDEXED BY jobs_pending WHERE run_id = runs.id AND step = 0)
               AS pending,
           (SELECT count(*) FROM claims CROSS JOIN job_rows ON claim_id = claims.id
            WHERE claims.run_id = runs.id) AS running,
           (SELECT count(*) FROM job_rows INDEXED BY jobs_failed WHERE run_id = runs.id AND step = 3)
               AS failed
    FROM runs WHERE id = coalesce(?1, id)
)
SELECT runs.id AS run, kind, uarch, host, meter, started_at AS started,
       iif(finished_at IS NULL, 'unfinished', 'finished') AS state,
       (SELECT count(*) FROM forms WHERE run_id = runs.id) AS forms,
       pending, running, total - pending - running - failed AS done, failed,
       iif(settings ->> 'modes' = '["core"]', 'core',
           (SELECT group_concat(value, ' | ') FROM json_tree(settings)
            WHERE type = 'text' AND path IN ('$.filters', '$.isa'))) AS selection,
       iif(ssbd, 'on', iif(ssbd = 0, 'off', NULL)) AS ssbd
FROM runs JOIN tallies ON run_id = runs.id
ORDER BY runs.id;

-- name: later_jobs
-- A guess at the jobs that run ?1 has yet to plan: for each figure with rounds to go, what is
-- missing of the number that a form typically needs.
WITH typical (figure, per_form) AS (VALUES ('throughput', 1.9), ('latency', 4.4), ('ports', 5.5))
SELECT total(max(0, per_form * (SELECT count(*) FROM forms WHERE run_id = ?1 AND skip_reason IS NULL)
                    - (SELECT count(*) FROM jobs WHERE run_id = ?1 AND kind = figure)))
FROM typical
WHERE figure IN (SELECT figure FROM experiments WHERE run_id = ?1 AND rounds_left > 0);
