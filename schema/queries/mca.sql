-- Each reads ?1, the output of `llvm-mca --json`.

-- name: dispatch_width
SELECT ?1 ->> '$.CodeRegions[0].SummaryView.DispatchWidth';

-- name: units
-- The tool writes a unit's number as a raw byte.
SELECT value FROM json_each(replace(?1, '.\u000', '.'), '$.TargetInfo.Resources');

-- name: tables
SELECT value ->> 'Latency', value ->> 'NumMicroOpcodes', value ->> 'RThroughput'
FROM json_each(?1, '$.CodeRegions[0].InstructionInfoView.InstructionList');

-- name: pressure
SELECT value ->> 'InstructionIndex', value ->> 'ResourceIndex', value ->> 'ResourceUsage'
FROM json_each(?1, '$.CodeRegions[0].ResourcePressureView.ResourcePressureInfo');

-- name: timelines
SELECT region.key, entry.value ->> 'CycleDispatched', entry.value ->> 'CycleReady',
       entry.value ->> 'CycleIssued', entry.value ->> 'CycleExecuted'
FROM json_each(?1, '$.CodeRegions') AS region,
     json_each(region.value, '$.TimelineView.TimelineInfo') AS entry;

-- name: cycles
SELECT value ->> '$.SummaryView.TotalCycles' FROM json_each(?1, '$.CodeRegions');
