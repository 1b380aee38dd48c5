-- name: run_cpu
SELECT cpu_signature, cpu_model FROM runs WHERE id = ?1;
