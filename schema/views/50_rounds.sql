-- The cycles that the rounds of a user's snippet lay between, without the outer eighth on each side.
CREATE VIEW round_ranges AS
SELECT run_id, form_id, min(cycles) AS low, max(cycles) AS high, n AS rounds
FROM (
    SELECT run_id, form_id, cycles, row_number() OVER ordered AS position, count(*) OVER ordered AS n
    FROM jobs
    WHERE state = 'done' AND label GLOB 'round *'
    WINDOW ordered AS (PARTITION BY run_id, form_id ORDER BY cycles
                       ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
)
WHERE position > n / 8 AND position <= n - n / 8
GROUP BY run_id, form_id;
