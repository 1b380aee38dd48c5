/* A job's code, mapped and ready to run in this process. Each ISA implements this in its folder.
 * A process has one harness at a time. */
#pragma once

#include "collector/protocol.h"

enum {
    HARNESS_MOST_TRIPS = 255,
};

struct harness {
    struct job_code code;       /* `unroll` is the number of copies now laid out */
    uint8_t *setup;             /* the set-up code, which runs into the loop */
    uint8_t *loop;              /* the first copy of the body */
    uint8_t *back_edge;         /* the loop's branch */
    uint64_t *counter;          /* of a loop that counts in memory */
    uint32_t loop_instructions; /* that each iteration adds to the bodies and the rewind */
    uint32_t wide_vector_bits;  /* 0 unless it uses units that some CPUs power down */
    /* For a job that has trips: how many make a run, or 0 for as many as are long. */
    uint64_t trips;
};

/* Whether a run's iterations are its long trips, among others that are short or empty. */
static inline bool harness_has_trips(const struct job_code *code)
{
    return code->traits & (JOB_COMPARES_TRIPS | JOB_ENTERS_ANEW);
}

/* Once, in the server: what every child would otherwise have to ask the CPU and the kernel. */
void harness_prepare_process(void);
/* Maps the code and the memory. Returns why it could not, or NULL. */
const char *harness_open(struct harness *harness, const struct job_code *code);
/* Returns whether the process is as the next job expects it. If not, the process must end. */
bool harness_close(const struct harness *harness);
/* Lays the loop out again with fewer copies of the body. */
void harness_reduce_unroll(struct harness *harness, uint32_t unroll);
/* Restores registers and memory, runs the loop, and returns the clock ticks that it took. */
double harness_run(const struct harness *harness, uint64_t iterations);
/* The parts of harness_run, for a meter that must count only the entries: begin, and then enter
 * for as long as there is an entry to prepare. An untimed set-up runs in the preparation. */
void harness_begin(const struct harness *harness, uint64_t iterations);
bool harness_prepare_entry(const struct harness *harness);
double harness_enter(const struct harness *harness);
/* First thing in a signal handler: clears the flags that the snippet set and C code cannot bear. */
void harness_enter_handler(void);
/* For a signal handler: maps the page of an address if the job asks for that, and says whether the
 * snippet can go on. */
bool harness_map_on_demand(uint64_t address);
/* Finds the instruction that a signal handler's context points at. */
void harness_locate(const struct harness *harness, int signal, const void *context,
                    struct fault *fault);
