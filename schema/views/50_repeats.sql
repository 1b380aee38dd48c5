-- For each run, those that the same machine began with the same settings, itself among them.
CREATE VIEW like_runs AS
SELECT this.id AS run_id, other.id AS other_id, other.finished_at NOTNULL AS is_finished, number, count
FROM runs AS this
JOIN runs AS other
  ON (other.kind, other.cpu_signature, other.microcode, other.host, other.meter, other.settings, other.version)
  IS (this.kind, this.cpu_signature, this.microcode, this.host, this.meter, this.settings, this.version)
LEFT JOIN repeats ON repeats.run_id = other.id;
