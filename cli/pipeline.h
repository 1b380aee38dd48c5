/* Where the planner, the collector and the solver meet: the steps of every command that measures.
 */
#pragma once

#include "cli/options.h"
#include "collector/core_share.h"
#include "collector/meter_choice.h"
#include "collector/noise.h"

struct pipeline {
    struct options *options;
    struct database *database;
    core_groups groups;
    struct core_share share;
    long repeats;     /* of a sweep, if it is to be one of several */
    bool is_quiet;    /* prints no progress */
    bool has_begun;   /* a run, and so has given its notices */
    bool is_complete; /* the command has done all: running it again would start anew */
    /* Of the run in hand: */
    const struct core_group *group;
    struct meter_choice meter;
    int64_t run_id;
    struct patience patience;
    char purpose[64]; /* of the jobs that pipeline_plan left waiting */
};

/* Finds the cores, and checks the meter on each kind before any file is made. Then opens the
 * database, in memory if `path` is NULL, and starts to catch interrupts. Close it in any case. */
bool pipeline_open(struct pipeline *pipeline, struct options *options, const char *path,
                   enum database_access access, struct error *error);
bool pipeline_is_interrupted(void);
/* If a signal came and `is_complete` is not set, this ends the program by that signal once the file
 * is safe. */
void pipeline_close(struct pipeline *pipeline);

/* Takes up this machine's unfinished run of that kind with those settings (JSON) on the group's
 * cores, or adds one. `resumes` may be false to always add one. */
bool pipeline_begin_run(struct pipeline *pipeline, const struct core_group *group, const char *kind,
                        const char *settings, bool resumes, struct error *error);
/* The same for a sweep of the options' selection. */
bool pipeline_begin_sweep(struct pipeline *pipeline, const struct core_group *group,
                          struct error *error);
/* Sets a bit for each group that a sweep must go on with: those that have an unfinished run, or if
 * none has, all of them, each with a new run. So no type of core is measured twice or left out. */
bool pipeline_find_due_groups(struct pipeline *pipeline, uint32_t *due, struct error *error);
/* Solves and plans until jobs are waiting, or the run is finished and `*waiting_jobs` is 0. */
bool pipeline_plan(struct pipeline *pipeline, int64_t *waiting_jobs, struct error *error);
/* Measures the run's waiting jobs. An interrupt is a failure. */
bool pipeline_collect(struct pipeline *pipeline, const char *purpose, struct error *error);
/* Plans and collects until the run is finished. */
bool pipeline_complete(struct pipeline *pipeline, struct error *error);
