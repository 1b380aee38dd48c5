-- name: count
SELECT count(*) FROM events WHERE run_id = ?1;

-- name: count_role
SELECT count(*) FROM events WHERE run_id = ?1 AND role = ?2;

-- name: add
INSERT INTO events (run_id, position, event, identity, role, port, resource, counter)
VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8);

-- name: has
SELECT count(*) FROM events
WHERE (run_id, position, identity, role, port, resource, counter) IS (?1, ?2, ?4, ?5, ?6, ?7, ?8);
