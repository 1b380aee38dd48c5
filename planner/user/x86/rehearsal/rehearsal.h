/* Follows a snippet in software, to learn what its registers and memory must hold, which of them
 * walk, and how its branches go. It starts again whenever an input turns out to have another role.
 */
#pragma once

#include "isa/x86/trace.h"
#include "planner/user/snippet.h"
#include "planner/user/x86/flow.h"
#include "planner/user/x86/rehearsal/emulator.h"

enum {
    NEVER = UINT32_MAX >> 1,
    MOST_WATCHED = 24,
};

/* Code of the job's own, as opposed to the image's. */
struct segment {
    uint64_t address;
    struct bytes code;
};

/* What a pointer to a function points at, where nobody has given it a value. */
extern const struct segment rehearsal_callback;

struct script {
    const struct image *image;
    const struct start *start;
    const struct survey *survey;
    enum snippet_shape shape;
    bool starts_at_function; /* the registers are arguments, and rsp is as a call leaves it */
    struct segment setup;
    struct segment body;          /* one pass, unless that is a loop's */
    const struct flow *flow;      /* of the code whose loops' exits matter; may be empty */
    const struct flow_loop *loop; /* the one that is measured, whose exits are never taken */
};

/* A general register, or else up to eight bytes of memory. */
struct location {
    int gpr;
    uint64_t address;
    unsigned bytes;
};

/* How a conditional branch went. */
struct branch_record {
    struct datum condition; /* with the origins of all its executions */
    uint32_t taken, flips;
    bool was_taken, tests_for_zero;
    /* For an exit of a loop: */
    const struct flow_loop *loop;
    bool leaves_when_taken;
    bool ends_all;        /* its loop is the measured one, or lies in no other */
    uint32_t first_leave; /* the pass in which it would have left the measured loop, or NEVER */
    uint32_t stays;       /* in a row */
    int64_t first_difference, slope, last_difference;
    uint32_t last_pass;
    bool is_irregular;   /* the difference does not move by the slope in every pass */
    uint32_t holds[16];  /* how often each condition code would have held */
    struct pin sentinel; /* the bytes that decided it last, if we chose them, and its other side */
};

struct scene {
    struct cue cue;
    uint8_t code[INSTRUCTION_MAX_SIZE];
    int32_t next; /* the scene that followed it last, or -1 */
    struct branch_record branch;
};

enum ending {
    ENDED_AS_ASKED,
    ENDED_STEADY, /* every further pass would be the same */
    ENDED_FULL,   /* the next pass would touch more than a first-level cache holds */
    ENDED_MISHAP, /* the emulator says which */
    ENDED_TOO_LONG,
};

struct rehearsal {
    struct script script;
    struct casting casting;
    struct scratch scratch;
    struct emulator emulator;
    struct machine_state state; /* before the set-up */
    ARRAY(struct scene) scenes;
    struct lookup scene_positions;
    int origin_count;
    uint64_t wasted_steps;
    bool has_explored;
    /* The caller may set these between rehearsals. */
    struct location adjusted; /* gets another value after the set-up, unless it has no bytes */
    uint64_t adjustment;
    struct location watched[MOST_WATCHED];
    size_t watched_count;
    uint64_t last_exit; /* where it leaves the loop, the registers are kept as `leaving_gprs` */
    /* Results: */
    enum ending ending;
    uint32_t passes;  /* that were completed, and fit */
    bool has_set_up;  /* the set-up was followed to its end */
    bool has_guessed; /* the direction of a branch */
    struct datum first_gprs[GPR_COUNT], leaving_gprs[GPR_COUNT];
    ARRAY(uint64_t) watched_values; /* as each pass begins */
    struct trace trace;
};

/* The rehearsal must stay where it is until it is closed. */
void rehearsal_open(struct rehearsal *rehearsal, const struct script *script);
/* Roles that earlier runs have found are kept. */
void rehearsal_run(struct rehearsal *rehearsal, uint32_t most_passes);
/* The same with each guessed branch going both ways in turn, and without a trace. */
void rehearsal_explore(struct rehearsal *rehearsal, uint32_t most_passes);
/* NULL if that instruction was never reached. */
struct scene *rehearsal_scene_at(const struct rehearsal *rehearsal, uint64_t address);
/* What the location holds now. */
struct datum rehearsal_read(const struct rehearsal *rehearsal, const struct location *location);
void rehearsal_close(struct rehearsal *rehearsal);
