-- What zen3.sql lacks for loops: a width of 6, branches, a store, an idiom and a few core facts.

INSERT INTO port_sets (run_id, ports, size, blocker) VALUES (1, 'ST01', 2, 'injected');
INSERT INTO port_blockers (run_id, form, kind, vector_bits, cycles, ports, is_chosen)
VALUES (1, 'nop', 'filler', 0, 1.0 / 6, NULL, 1), (1, 'mov r64, m64', 'load', 0, 0.33, 'LD012', 1),
       (1, 'mov m64, r64', 'store', 0, 0.5, 'ST01', 1);

CREATE TEMP TABLE more (form, throughput, ports, pairs);
INSERT INTO more VALUES
    ('dec r64', 0.25, 'ALU0123', '[["op1", "op1", 1], ["op1", "flags", 1]]'),
    ('xor r32, r32', 0.25, 'ALU0123', '[["op1", "op1", 1], ["op2", "op1", 1], ["op1=op2", "op1", 0]]'),
    ('jnz rel8', 0.5, 'ALU0123', '[]'),
    ('jnz rel8 [taken]', 1, 'ALU0123', '[]'),
    ('add m64, r64', 0.5, 'ALU0123+LD012+ST01', '[["op1", "op1", 6], ["op2", "op1", 2], ["op1.base", "op1", 6]]');

INSERT INTO forms (run_id, form, mnemonic) SELECT 1, form, substr(form, 1, 3) FROM more;
INSERT INTO forms (run_id, form, skip_reason)
VALUES (1, 'vpaddd zmm, zmm, zmm', 'not on this CPU: it lacks avx512f');
INSERT INTO pairs (form_id, source, destination, special_data, is_round_trip, is_upper_bound,
                   stored_cycles, quality)
SELECT forms.id, value ->> 0, value ->> 1, iif(value ->> 0 LIKE '%=%', 'same-register', NULL), 0, 0,
       1.0 * (value ->> 2), 'good'
FROM more JOIN forms USING (form), json_each(more.pairs);
INSERT INTO form_throughputs (form_id, data, cycles, spread, quality)
SELECT id, 'ordinary', throughput, 0.002, 'good' FROM more JOIN forms USING (form);
INSERT INTO form_ports (form_id, ports, uops, method)
SELECT id, '1*' || replace(ports, '+', '+1*'), 1, 'inferred' FROM more JOIN forms USING (form);
INSERT INTO form_port_sets (form_id, set_id, uops, cycles)
SELECT forms.id, port_sets.id, 1, 1
FROM more JOIN forms USING (form)
JOIN port_sets ON instr('+' || more.ports || '+', '+' || port_sets.ports || '+');
INSERT INTO idiom_ports (form_id, ports, uops) SELECT id, '', 1 FROM forms WHERE form = 'xor r32, r32';
INSERT INTO form_results (form_id, status, latency_min, latency_max, throughput, uops, ports,
                          latency_status, throughput_status, ports_status)
SELECT id, 'ok', pairs ->> '$[0][2]', pairs ->> '$[0][2]', throughput, 1, form_ports.ports, 'ok', 'ok', 'ok'
FROM more JOIN forms USING (form) JOIN form_ports ON form_id = forms.id;

UPDATE form_ports SET uops = 1;
UPDATE form_results SET uops = 1 WHERE uops NOTNULL;
UPDATE pairs SET is_eliminated = 1 WHERE form_id = (SELECT id FROM forms WHERE form = 'mov r64, r64');

CREATE TEMP TABLE facts (name, value);
INSERT INTO facts VALUES ('dispatch_width', 6), ('reorder_buffer', 256), ('l1_latency', 4),
    ('store_forwarding', 5), ('taken_branches_per_cycle', 1), ('fuses_dec_jcc', 1),
    ('fuses_cmp_jcc', 1), ('stack_engine', 1), ('loop_cycles', 1);
INSERT INTO core_recipes (run_id, name, position, experiment, unit, method, x_unit)
SELECT 1, name, rowid, '', '', 'rate', '' FROM facts;
INSERT INTO core_facts (run_id, name, value, unit, status) SELECT 1, name, value, '', 'ok' FROM facts;
INSERT INTO core_points (run_id, fact, is_baseline, x, cycles, readings, wanted)
VALUES (1, 'loop_cycles', 0, 2, 1, 3, 0)
