INSERT INTO runs (id, uid, kind, uarch, cpu_model, cpu_signature, core_type, microcode, kernel,
    hypervisor, host, meter, meter_reason, settings, version, started_at, finished_at, quiet_probe)
SELECT id, uid, kind, uarch, cpu_model, cpu_signature, core_type, microcode, kernel, hypervisor,
    host, meter, meter_reason, settings, version, started_at, finished_at, quiet_probe FROM
    old_runs;
DROP TABLE old_runs;

INSERT INTO forms (id, run_id, form, mnemonic, isa, category, encoding, assembly, brief_operands,
    capstone, skip_reason, note, trapped)
SELECT id, run_id, form, mnemonic, isa, category, encoding, assembly, operands, capstone,
    skip_reason, note, trapped FROM old_forms;
DROP TABLE old_forms;

-- Format 1 has only x86 forms, and its queries read these traits from names.
UPDATE forms
SET is_x87 = category LIKE 'X87%' IS TRUE,
    is_branch = category IN ('COND_BR', 'UNCOND_BR', 'CALL', 'RET') IS TRUE,
    vector_bits = (SELECT coalesce(max(value ->> 'bits'), 0)
                   FROM json_each(iif(json_valid(operands), operands, '[]'))
                   WHERE type = 'object' AND value ->> 'type' = 'vector'),
    is_move = category IN ('DATAXFER', 'BROADCAST', 'PUSH', 'POP', 'PREFETCH', 'NOP', 'WIDENOP') IS TRUE
              AND form NOT GLOB 'mov r*imm*',
    accesses = iif(form GLOB '*vsib*' OR form GLOB '* m[0-9][0-9][0-9][0-9]*', 16,
                   (SELECT max(1, count(*)) FROM json_each(iif(json_valid(operands), operands, '[]'))
                    WHERE type = 'object' AND value ->> 'type' = 'memory'
                      AND value ->> 'access' LIKE 'r%'));

-- Built with Zydis 4.1, the released opsweep gave twelve EVEX forms' names to their VEX twins.
UPDATE forms SET form = form || ' [vex]'
WHERE isa IN ('AVX_IFMA', 'AVX_NE_CONVERT') AND mnemonic IN ('vpmadd52luq', 'vpmadd52huq', 'vcvtneps2bf16');
UPDATE forms SET form = substr(form, length('{evex} ') + 1)
WHERE form GLOB '{evex} *' AND mnemonic IN ('vpmadd52luq', 'vpmadd52huq', 'vcvtneps2bf16');
