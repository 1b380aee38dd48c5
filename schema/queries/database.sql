-- name: is_empty
SELECT NOT EXISTS (SELECT 1 FROM sqlite_schema)
       AND (SELECT application_id FROM pragma_application_id) = 0
       AND (SELECT user_version FROM pragma_user_version) = 0;

-- name: application_id
PRAGMA application_id;

-- name: version
PRAGMA user_version;
