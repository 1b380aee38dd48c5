-- An invented core for the predictor's tests: 4 wide, with round figures. It has no core facts.

INSERT INTO runs (kind, uarch, cpu_model, cpu_signature, meter, version, started_at, finished_at)
VALUES ('sweep', 'small', 'Small', 'small', 'clock', 'test', '2020', '2020');

INSERT INTO port_sets (run_id, ports, size)
VALUES (1, 'ALU012', 3), (1, 'ALU1', 1), (1, 'FP01', 2), (1, 'FP0', 1), (1, 'LD01', 2), (1, 'ST01', 2);
INSERT INTO port_blockers (run_id, form, kind, vector_bits, cycles, ports, is_chosen)
VALUES (1, 'nop', 'filler', 0, 0.25, NULL, 1), (1, 'mov r64, m64', 'load', 0, 0.5, 'LD01', 1),
       (1, 'mov m64, r64', 'store', 0, 0.5, 'ST01', 1);

-- A pair is its source, its destination, its cycles and maybe its class.
CREATE TEMP TABLE given (form, throughput, ports, pairs);
INSERT INTO given VALUES
    ('nop', 0.25, '', ''),
    ('mov r64, r64', 0.25, '', 'op2 op1 0;op1=op2 op1 1 same-register'),
    ('mov r32, r32', 0.25, '', 'op2 op1 0'),
    ('movsxd r64, r32', 0.34, 'ALU012', 'op2 op1 1'),
    ('mov r32, imm32', 0.34, 'ALU012', ''),
    ('add r64, r64', 0.34, 'ALU012', 'op1 op1 1;op2 op1 1;op1 flags 1;op2 flags 1'),
    ('add r64, imm8', 0.34, 'ALU012', 'op1 op1 1;op1 flags 1'),
    ('sub r64, imm32', 0.25, '', 'op1 op1 0'),
    ('adc r64, r64', 0.34, 'ALU012', 'op1 op1 1;op2 op1 1;flags op1 1;flags flags 1;flags flags.cf 2'),
    ('dec r64', 0.34, 'ALU012', 'op1 op1 1;op1 flags 1'),
    ('cmp r64, r64', 0.34, 'ALU012', 'op1 flags 1;op2 flags 1'),
    ('cmp m32, imm8', 0.5, 'ALU012+LD01', 'op1.base flags 5'),
    ('xor r32, r32', 0.34, 'ALU012', 'op1 op1 1;op2 op1 1;op1=op2 op1 0 same-register'),
    ('imul r64, r64', 1, 'ALU1', 'op1 op1 3;op2 op1 2'),
    ('imul r32, r32, imm8', 1, 'ALU1', 'op2 op1 3'),
    ('popcnt r64, r64', 1, 'ALU1', 'op2 op1 3;op1 op1 3 false-dependency'),
    ('div r64', 5, 'ALU1', 'rax rax 10 small;rax rax 42 large;rdx rax 10 small'),
    ('or r64, imm8', 0.34, 'ALU012', 'op1 op1 1'),
    ('shl r64, cl', 0.34, 'ALU012', 'op1 op1 1;op1 op1 30 cl=0'),
    ('movd xmm, r32', 1, 'FP01', 'op2 op1 3'),
    ('movq xmm, r64', 1, 'FP01', 'op2 op1 3'),
    ('bswap r64', 2, NULL, 'op1 op1 1'),
    ('jnz rel8', 0.34, 'ALU012', ''),
    ('jmp rel8', 2, '', ''),
    ('mov r64, m64', 0.5, 'LD01', 'op2.base op1 4;op2 op1 0'),
    ('mov r64, m64 [base+index*scale]', 0.5, 'LD01', 'op2.index op1 5'),
    ('mov r32, m32', 0.5, 'LD01', 'op2.base op1 4;op2 op1 4'),
    ('mov m64, r64', 0.5, 'ST01', 'op2 op1 0'),
    ('mov m32, r32', 0.5, 'ST01', 'op2 op1 0'),
    ('add m64, r64', 0.5, 'ALU012+LD01+ST01', 'op1.base flags 5;op2 flags 1;op1 flags 5'),
    ('push r64', 0.5, 'ST01', 'rsp rsp 1'),
    ('pop r64', 0.5, 'LD01', 'rsp rsp 1;rsp op1 4'),
    ('movaps xmm, xmm', 0.25, '', 'op2 op1 0'),
    ('movaps xmm, m128', 0.5, 'LD01', 'op2.base op1 6'),
    ('movaps m128, xmm', 0.5, 'ST01', 'op2 op1 3'),
    ('addps xmm, xmm', 0.5, 'FP01', 'op1 op1 3;op2 op1 3'),
    ('paddd xmm, xmm', 0.5, 'FP01', 'op1 op1 2;op2 op1 2;op1 op1 1 paced'),
    ('vpaddd xmm, xmm, m128', 0.5, 'FP01+LD01', 'op2 op1 1;op3.base op1 7'),
    ('sqrtps xmm, xmm', 5, 'FP0', 'op2 op1 12 small;op2 op1 20 large'),
    ('sqrtpd xmm, xmm', 7, 'FP0', 'op2 op1 15 small'),
    ('fld1', 2, 'FP0', ''),
    ('fchs', 1, 'FP0', 'st0 st0 2');

INSERT INTO forms (run_id, form) SELECT 1, form FROM given;
INSERT INTO pairs (form_id, source, destination, stored_cycles, special_data, is_eliminated,
                   is_round_trip, is_upper_bound, quality)
SELECT forms.id, value ->> 0, value ->> 1, 1.0 * (value ->> 2), value ->> 3,
       ports IS '' AND value ->> 2 = '0', 0, 0, 'good'
FROM given JOIN forms USING (form),
     json_each('[["' || replace(replace(pairs, ' ', '","'), ';', '"],["') || '"]]')
WHERE pairs != '';
INSERT INTO form_throughputs (form_id, data, cycles, quality)
SELECT id, 'ordinary', throughput, 'good' FROM given JOIN forms USING (form);
INSERT INTO form_ports (form_id, ports, uops, method)
SELECT id, ports, 1, 'inferred' FROM given JOIN forms USING (form);
INSERT INTO form_port_sets (form_id, set_id, uops, cycles)
SELECT forms.id, port_sets.id, 1, 1
FROM given JOIN forms USING (form)
JOIN port_sets ON instr('+' || given.ports || '+', '+' || port_sets.ports || '+');
INSERT INTO form_results (form_id, status, throughput, uops, ports, latency_status, throughput_status,
                          ports_status)
SELECT id, 'ok', throughput, 1, nullif(ports, ''), 'ok', 'ok', 'ok' FROM given JOIN forms USING (form)
