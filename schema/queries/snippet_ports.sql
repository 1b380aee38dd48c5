-- The uops and ports of run ?1's snippets, as an analysis finds them from the sweep ?2.

-- name: measured
SELECT forms.id FROM forms JOIN form_results ON form_id = forms.id
WHERE run_id = ?1 AND form = ?2 AND throughput IS NOT NULL;

-- name: add_sets
INSERT INTO port_sets (run_id, ports, size, blocker)
SELECT ?1, ports, size, blocker FROM port_sets WHERE run_id = ?2;

-- name: add_members
INSERT INTO port_set_members (set_id, port, counted_as)
SELECT ours.id, port, counted_as
FROM port_sets AS ours
JOIN port_sets AS swept ON (swept.run_id, swept.ports) = (?2, ours.ports)
JOIN port_set_members ON set_id = swept.id
WHERE ours.run_id = ?1;

-- name: why_unknown
-- Of form ?2 in sweep ?1.
SELECT coalesce(max(coalesce(skip_reason, reason, misgiving, contradiction, 'it has no result')),
                'it is not in the catalogue')
FROM forms LEFT JOIN form_ports ON form_id = forms.id WHERE (run_id, form) = (?1, ?2);

-- name: add_usage
INSERT INTO form_port_sets (form_id, set_id, uops, cycles)
SELECT ?2, id, ?4, ?5 FROM port_sets WHERE (run_id, ports) = (?1, ?3);

-- name: add_total
INSERT INTO form_ports (form_id, ports, uops, method, reason) VALUES (?1, ?2, ?3, 'inferred', ?4);

-- name: summarise
UPDATE form_results SET ports = nullif(?2, ''), uops = ?3 WHERE form_id = ?1;

-- name: result
SELECT uops, ports, reason FROM form_ports WHERE form_id = ?1;
