-- name: tables
SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite^_%' ESCAPE '^';

-- name: columns
-- For each column of table ?1: the table whose ids it holds, found by following foreign keys to
-- their end; whether it must be set; and whether it is the table's own id.
WITH RECURSIVE path (origin, parent, name, depth) AS (
    SELECT name, ?1, name, 0 FROM pragma_table_info(?1)
    UNION
    SELECT origin, link."table",
           coalesce(link."to", (SELECT name FROM pragma_table_info(link."table")
                                WHERE pk = link.seq + 1)),
           depth + 1
    FROM path JOIN pragma_foreign_key_list(path.parent) AS link ON link."from" = path.name
    WHERE depth < 8
),
ends AS (SELECT origin, parent, name, max(depth) AS depth FROM path GROUP BY origin),
numbered AS (
    SELECT origin, parent, depth FROM ends
    WHERE (SELECT count(*) = 1 AND min(name = ends.name AND type = 'INTEGER')
           FROM pragma_table_info(parent) WHERE pk)
)
SELECT info.name, parent, info."notnull" OR info.pk, depth = 0
FROM pragma_table_info(?1) AS info LEFT JOIN numbered ON origin = info.name
ORDER BY cid;

-- name: runs
SELECT id, uid FROM runs ORDER BY id;

-- name: find_run
SELECT id FROM runs WHERE uid = ?1;

-- name: progress
-- Grows as a run goes on, and is greatest when it has finished.
SELECT ((finished_at IS NOT NULL) << 50)
       + (SELECT count(*) + coalesce(sum(sample_count + (state = 'failed')), 0) FROM jobs
          WHERE run_id = ?1)
FROM runs WHERE id = ?1;

-- name: remove_run
DELETE FROM runs WHERE id = ?1;

-- name: models
SELECT id, run_id, label, created_at FROM models ORDER BY id;

-- name: has_model
SELECT count(*) FROM models WHERE run_id = ?1 AND label = ?2 AND created_at >= ?3;

-- name: remove_model
DELETE FROM models WHERE run_id = ?1 AND label = ?2 AND created_at < ?3;
