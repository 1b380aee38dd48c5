CREATE VIEW port_pressure AS
SELECT run_id, form, port, uops, 'inferred' AS method FROM inferred_port_pressure;
