-- name: csv
SELECT run_id, form, mnemonic, isa, status, latency_min, latency_max, throughput, uops, ports,
       coalesce(note, skip_reason) AS note, encoding, uarch, cpu_model, microcode,
       iif(?1, host, NULL) AS host,
       latency_status, throughput_status, ports_status, latency_reason, throughput_reason, ports_reason,
       core_type, ssbd
FROM scope_summary ORDER BY cpu, form;

-- name: json
SELECT json_object(
    'run_id', run_id, 'form', form, 'mnemonic', mnemonic, 'isa', isa, 'status', status,
    'latency_min', latency_min, 'latency_max', latency_max, 'throughput', throughput, 'uops', uops,
    'ports', ports, 'note', coalesce(note, skip_reason), 'encoding', encoding, 'uarch', uarch,
    'cpu_model', cpu_model, 'microcode', microcode, 'host', iif(?1, host, NULL),
    'latency_status', latency_status, 'throughput_status', throughput_status,
    'ports_status', ports_status, 'latency_reason', latency_reason,
    'throughput_reason', throughput_reason, 'ports_reason', ports_reason,
    'core_type', core_type, 'ssbd', ssbd,
    'operands', json(iif(json_valid(operands), operands, NULL)),
    'latencies', (
        SELECT json_group_array(json_object(
            'source', source, 'destination', destination, 'data', data, 'cycles', cycles,
            'is_upper_bound', json(iif(is_upper_bound, 'true', 'false')), 'spread', spread,
            'quality', quality, 'reason', reason))
        FROM pairs WHERE pairs.form_id = latency_id),
    'throughputs', (
        SELECT json_group_array(json_object('data', data, 'cycles', cycles, 'spread', spread,
                                            'quality', quality, 'reason', reason))
        FROM form_throughputs AS best WHERE best.form_id = throughput_id),
    'port_usage', (
        SELECT json_group_array(json_object('ports', port_sets.ports, 'uops', usage.uops))
        FROM form_port_sets AS usage JOIN port_sets ON port_sets.id = set_id
        WHERE usage.form_id = ports_id AND results.ports IS NOT NULL))
FROM (SELECT * FROM scope_summary ORDER BY cpu, form LIMIT -1) AS results;

-- name: xml_root
SELECT date(max(started_at)) AS date, 'opsweep' AS generator
FROM runs WHERE id IN (SELECT cpu FROM scope);

-- name: xml_forms
WITH names (uarch, name) AS (
    VALUES ('nehalem', 'NHM'), ('westmere', 'WSM'), ('sandybridge', 'SNB'), ('ivybridge', 'IVB'),
           ('haswell', 'HSW'), ('broadwell', 'BDW'), ('skylake', 'SKL'), ('skylake-avx512', 'SKX'),
           ('cannonlake', 'CNL'), ('cascadelake', 'CLX'), ('icelake-client', 'ICL'),
           ('icelake-server', 'ICX'), ('tigerlake', 'TGL'), ('rocketlake', 'RKL'),
           ('alderlake', 'ADL-P'), ('gracemont', 'ADL-E'), ('goldmont', 'GLM'),
           ('goldmont-plus', 'GLP'), ('tremont', 'TRM'), ('sapphirerapids', 'SPR'),
           ('emeraldrapids', 'EMR')
),
parts AS (
    SELECT *, instr(form || ' ', mnemonic || ' ') + length(mnemonic) AS gap FROM scope_summary
    WHERE status IN ('ok', 'unstable') OR coalesce(latency_min, throughput, uops) IS NOT NULL
)
SELECT form, coalesce(isa, 'OTHER'), operands, latency_id,
       upper(coalesce(substr(form, 1, gap - 1), form)) AS asm, category, isa AS extension,
       upper(mnemonic) AS iclass, isa AS "isa-set",
       upper(coalesce(substr(form, 1, gap - 1)
                      || iif(gap > length(form), '',
                             ' (' || replace(substr(form, gap + 1), 'imm', 'i') || ')'),
                      form)) AS string,
       form,
       coalesce(names.name, upper(replace(uarch, 'znver', 'zen'))) AS name, cpu_model AS cpu,
       iif(?1, host, NULL) AS host,
       iif(throughput IS NULL, NULL, printf('%.2f', throughput)) AS TP_loop,
       iif(throughput IS NULL, NULL, printf('%.2f', throughput)) AS TP_unrolled,
       CAST(round(uops) AS INTEGER) AS uops, ports, nullif(status, 'ok') AS status,
       nullif(latency_status, 'ok') AS latency_status, nullif(throughput_status, 'ok') AS throughput_status,
       nullif(ports_status, 'ok') AS ports_status, latency_reason, throughput_reason, ports_reason,
       core_type, nullif(ssbd, 0) AS ssbd
FROM parts LEFT JOIN names USING (uarch)
ORDER BY 2, form, parts.cpu;

-- name: xml_operands
SELECT key + 1 AS idx, value ->> 'name' AS name,
       CASE value ->> 'type'
           WHEN 'memory' THEN 'mem' WHEN 'address' THEN 'agen' WHEN 'immediate' THEN 'imm'
           WHEN 'relative' THEN 'relbr' WHEN 'flags' THEN 'flags' ELSE 'reg'
       END AS type,
       iif(value ->> 'access' LIKE 'r%', 1, NULL) AS r, iif(value ->> 'access' LIKE '%w', 1, NULL) AS w,
       iif(value ->> 'name' GLOB 'op[0-9]' OR value ->> 'name' = 'mask', NULL, 1) AS suppressed,
       value ->> 'bits' AS width
FROM json_each(iif(json_valid(?1), ?1, '[]')) WHERE type = 'object';

-- name: xml_latencies
-- Readers of this format take latencies as whole numbers.
WITH operands AS MATERIALIZED (
    SELECT key + 1 AS position, value ->> 'name' AS name, value ->> 'type' AS kind
    FROM forms, json_each(iif(json_valid(forms.operands), forms.operands, '[]'))
    WHERE forms.id = ?1
)
SELECT first.position AS start_op, second.position AS target_op,
       CASE data WHEN 'small' THEN 'min_' WHEN 'large' THEN 'max_' ELSE '' END || 'cycles'
       || CASE
              WHEN data = 'same-register' THEN '_same_reg'
              WHEN source LIKE '%.base' THEN '_addr'
              WHEN source LIKE '%.index' THEN '_addr_index'
              WHEN first.kind = 'memory' THEN '_mem'
              ELSE ''
          END AS attribute,
       CAST(round(max(cycles)) AS INTEGER), is_upper_bound
FROM pairs
CROSS JOIN operands AS first
    ON first.name = substr(source, 1, instr(replace(source, '=', '.') || '.', '.') - 1)
CROSS JOIN operands AS second
    ON second.name = substr(destination, 1, instr(destination || '.', '.') - 1)
WHERE form_id = ?1 AND cycles IS NOT NULL
  AND data IN ('ordinary', 'small', 'large', 'same-register', 'false-dependency')
GROUP BY 1, 2, 3 ORDER BY 1, 2, 3;

-- name: origin
SELECT printf('%s (%s, microcode %s), with opsweep %s and the %s meter', cpu_label, cpu_signature,
              coalesce(microcode, 'unknown'), version, meter)
FROM runs WHERE id = ?1;
