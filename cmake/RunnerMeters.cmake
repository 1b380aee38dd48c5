# Sets RUNNER_METER_SOURCES: what the runner's meters share with the rest of opsweep.

set(RUNNER_METER_SOURCES)
