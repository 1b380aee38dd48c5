/* Follows the general registers through a loop's first passes, to learn where it loads and stores.
 * What it cannot compute becomes a number that depends on the inputs alone. */
#pragma once

#include "isa/x86/decoded_instruction.h"
#include "isa/x86/state.h"
#include "support/memory.h"

enum {
    TRACER_WORDS = 1024, /* of memory that it remembers; a power of two */
};

struct traced_word {
    uint64_t address, value;
    uint32_t epoch;
};

/* Starts zeroed. */
struct tracer {
    uint64_t gprs[GPR_COUNT];
    uint64_t segments[SEGMENT_GS + 1];
    uint64_t code_address;
    struct bytes regions;
    uint32_t epoch; /* of the words that this trace has written */
    struct traced_word words[TRACER_WORDS];
};

struct traced_step {
    uint64_t load, store; /* the addresses, where it has such accesses */
    uint64_t last_source; /* the value of the last operand in its form's name */
    uint64_t rax, rdx;    /* before it */
};

/* `state` is as a job stores it, or empty. */
void tracer_start(struct tracer *tracer, struct bytes state);
struct traced_step tracer_run(struct tracer *tracer, const struct decoded_instruction *instruction,
                              uint32_t offset);
