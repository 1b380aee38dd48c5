-- Figures of the newest run, with their goals.
WITH results AS (SELECT * FROM summary WHERE run_id = (SELECT max(id) FROM runs) AND status != 'skipped'),
figures (figure, value, goal) AS (VALUES
    ('forms that this CPU can run', (SELECT count(*) FROM results), ''),
    ('% with a settled throughput', (SELECT 100 * avg(status = 'ok' AND throughput NOTNULL) FROM results), 'at least 98'),
    ('% with ports, or known to need none',
     (SELECT 100 * avg(form_ports.ports NOTNULL) FROM results JOIN forms USING (form, run_id)
      LEFT JOIN form_ports ON form_id = forms.id), ''),
    ('operand pairs with a latency',
     (SELECT count(cycles) FROM latencies WHERE run_id = (SELECT max(id) FROM runs)), ''),
    ('jobs that failed', (SELECT count(*) FROM jobs WHERE run_id = (SELECT max(id) FROM runs) AND state = 'failed'), '0'),
    ('latency of imul r64, r64', (SELECT latency_max FROM results WHERE form = 'imul r64, r64'), '3.00 +- 0.03 on big cores'))
SELECT figure, printf('%.5g', value) AS value, goal FROM figures;
