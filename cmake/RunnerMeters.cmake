# Sets RUNNER_METER_SOURCES: what the runner's meters share with the rest of opsweep.

set(RUNNER_METER_SOURCES collector/perf/group.c collector/perf/lbr.c collector/perf/reader.c
    collector/perf/ring.c collector/perf/system.c)
