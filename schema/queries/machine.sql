-- name: runs
WITH sweeps AS (
    SELECT id, cpu_signature, cpu_model, started_at,
           (SELECT count(throughput) + count(latency_min) + count(ports)
            FROM forms JOIN form_results ON form_id = forms.id WHERE run_id = runs.id) AS figures
    FROM runs WHERE kind = 'sweep'
),
ranked AS (
    SELECT id, started_at, cpu_signature, cpu_model,
           figures >= 0.9 * max(figures) OVER (PARTITION BY cpu_signature, cpu_model) AS is_whole
    FROM sweeps WHERE figures > 0
)
SELECT id FROM (SELECT id, max(started_at) AS newest FROM ranked WHERE is_whole
                GROUP BY cpu_signature, cpu_model)
ORDER BY newest DESC, id DESC;

-- name: slot_cycles
SELECT cycles FROM port_blockers WHERE run_id = ?1 AND kind = 'filler' AND is_chosen;

-- name: sets
-- With whether plain loads, or plain stores of general registers, use each.
SELECT ports,
       EXISTS (SELECT 1 FROM port_blockers AS blockers
               WHERE (run_id, kind, blockers.ports) = (?1, 'load', sets.ports)),
       EXISTS (SELECT 1 FROM port_blockers AS blockers
               WHERE (run_id, kind, blockers.ports, vector_bits) = (?1, 'store', sets.ports, 0))
FROM port_sets AS sets WHERE run_id = ?1 ORDER BY ports;

-- name: facts
-- Of run ?1's CPU. The first row of each name counts.
SELECT name, value
FROM runs AS own JOIN runs USING (cpu_signature, cpu_model) JOIN core_facts ON run_id = runs.id
WHERE own.id = ?1 AND value NOTNULL
ORDER BY status != 'ok', runs.id != ?1, runs.started_at DESC;

-- name: curve
-- From the run that gives the fact ?2.
SELECT x, cycles FROM core_points
WHERE fact = ?2 AND NOT is_baseline AND cycles NOTNULL
  AND run_id = (SELECT run_id
                FROM runs AS own JOIN runs USING (cpu_signature, cpu_model)
                JOIN core_facts ON run_id = runs.id
                WHERE own.id = ?1 AND name = ?2 AND value NOTNULL
                ORDER BY status != 'ok', runs.id != ?1, runs.started_at DESC)
ORDER BY x LIMIT ?3;

-- name: friction
SELECT value FROM frictions WHERE run_id = ?1 AND name = ?2;

-- name: names
SELECT form
FROM runs AS own JOIN runs USING (cpu_signature, cpu_model)
JOIN forms ON run_id = runs.id JOIN form_results ON form_id = forms.id
WHERE own.id = ?1 AND runs.kind = 'sweep' AND coalesce(throughput, latency_min) NOTNULL
GROUP BY form;

-- name: cpu
SELECT uarch, cpu_label FROM runs WHERE id = ?1;

-- name: traits
SELECT encoding, trapped NOTNULL FROM forms WHERE id = ?1;

-- name: sources
-- The rows of form ?2 in the sweeps of run ?1's CPU, with a rank for its throughput, its ports and its
-- latencies, which is NULL without that figure. Among equals the last column decides: run ?1, or the newest.
SELECT form_id,
       iif(throughput NOTNULL, throughput_status IS 'ok', NULL),
       iif(ports_status NOTNULL, 2 * (ports NOTNULL) + (uops NOTNULL), NULL),
       iif(latency_status NOTNULL, 2 * (latency_min NOTNULL) + (latency_status = 'ok'), NULL),
       iif(runs.id = ?1, 9e999, julianday(runs.started_at))
FROM forms
CROSS JOIN runs ON runs.id = forms.run_id
CROSS JOIN runs AS own ON own.id = ?1
CROSS JOIN form_results ON form_id = forms.id
WHERE form = ?2 AND runs.kind = 'sweep'
  AND (runs.cpu_signature, runs.cpu_model) = (own.cpu_signature, own.cpu_model);

-- name: throughputs
SELECT data, cycles, quality = 'good' FROM form_throughputs WHERE form_id = ?1;

-- name: latencies
SELECT source, destination, data, cycles,
       cycles ISNULL AND reason IN ('no false dependency', 'the destination does not wait for this source',
                                    'a taken branch is predicted, so nothing after it waits for its operands'),
       is_upper_bound, is_eliminated, quality IS 'good'
FROM pairs WHERE form_id = ?1;

-- name: idiom_needs_ports
SELECT ports != '' FROM idiom_ports WHERE form_id = ?1;

-- name: ports
-- A row for each set of form ?1, in the columns of checked_forms.
-- A no-op that the core fuses or drops takes part of a slot, and has no whole uops.
SELECT NULL, form_id, NULL,
       coalesce(iif(uops_bound ISNULL, results.uops, slots),
                iif(form_ports.ports IS '' AND misgiving ISNULL AND slots < 1, max(slots, 0), NULL)),
       NULL, uops_bound NOTNULL,
       port_sets.ports, usage.cycles, usage.uops, blocker_id,
       (SELECT kind FROM port_blockers WHERE id = blocker_id),
       results.ports NOTNULL OR (form_ports.ports IS '' AND contradiction ISNULL), ports_status IS 'ok'
FROM form_results AS results
LEFT JOIN form_ports USING (form_id)
LEFT JOIN form_port_sets AS usage USING (form_id)
LEFT JOIN port_sets ON port_sets.id = set_id
WHERE form_id = ?1;

-- name: checked_forms
SELECT form, forms.id, NULL, iif(uops_bound ISNULL, form_ports.uops, slots), best.cycles,
       uops_bound NOTNULL, port_sets.ports, usage.cycles, usage.uops, blocker_id,
       (SELECT kind FROM port_blockers WHERE id = blocker_id), 1, 1
FROM forms
CROSS JOIN form_ports ON form_ports.form_id = forms.id
CROSS JOIN form_throughputs AS best ON best.form_id = forms.id AND best.data = 'ordinary'
LEFT JOIN form_port_sets AS usage ON usage.form_id = forms.id
LEFT JOIN port_sets ON port_sets.id = set_id
WHERE forms.run_id = ?1 AND form_ports.ports NOTNULL AND form_ports.uops NOTNULL AND misgiving ISNULL
  AND best.quality = 'good'
UNION ALL
SELECT form, NULL, blockers.id, 1, cycles, 0, ports, max(1, round(cycles * size)), 1, blockers.id, kind,
       1, 1
FROM port_blockers AS blockers JOIN port_sets USING (run_id, ports)
WHERE run_id = ?1 AND kind IN ('integer', 'vector')
  AND NOT EXISTS (SELECT 1 FROM forms WHERE (form, run_id) = (blockers.form, ?1));
