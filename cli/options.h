/* The options that several commands share. A command lists the groups that it takes as its argp
 * children, and handles only its own options. */
#pragma once

#include "cli/rows.h"
#include "planner/selection.h"

#include <argp.h>
#include <sched.h>

struct options {
    const char *database_path;
    bool names_database; /* --db was given */
    enum format format;
    int64_t run_id; /* 0 unless --run was given */
    struct selection selection;
    size_t workers; /* 0 for one on each core */
    cpu_set_t cpus;
    bool names_cpus;
    const char *meter;
    bool shows_host;
    text_list arguments; /* those that are not options */
    void *own;           /* for the command's own parser */
};

extern const struct argp database_options;  /* --db */
extern const struct argp format_options;    /* --format */
extern const struct argp run_options;       /* --run */
extern const struct argp selection_options; /* --filter, --isa, --modes */
extern const struct argp worker_options;    /* --jobs, --cpus */
extern const struct argp meter_options;     /* --meter, --events */
extern const struct argp host_options;      /* --with-host */

struct syntax {
    const char *usage; /* of the arguments that are not options */
    const char *description;
    size_t fewest_arguments, most_arguments;
    const struct argp *groups[8]; /* their parsers' input is the `struct options` */
};

/* Ends the program on --help or wrong usage. `own` may be NULL. */
void options_parse(struct options *options, const struct syntax *syntax, void *own, int count,
                   char **arguments);
void options_free(struct options *options);
/* For parsers: a whole number from `least` to `most`, or else wrong usage. */
long options_number(const struct argp_state *state, const char *option, const char *text,
                    long least, long most);
/* For parsers: the position of `text` in `choices`, a list with commas, or else wrong usage. */
size_t options_choose(const struct argp_state *state, const char *option, const char *text,
                      const char *choices);
/* NULL unless --cpus was given. */
const cpu_set_t *options_cpus(const struct options *options);
