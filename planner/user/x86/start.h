/* The registers and memory that a user asks a snippet to start from. */
#pragma once

#include "isa/x86/register_name.h"
#include "isa/x86/survey.h"
#include "support/error.h"

struct register_value {
    struct named_register target;
    uint8_t bytes[STATE_VECTOR_BYTES];
};

enum buffer_content {
    BUFFER_AS_READ, /* whatever the code takes it for */
    BUFFER_ZEROS,
    BUFFER_RANDOM,
    BUFFER_FLOAT,
    BUFFER_DOUBLE,
};

struct buffer_request {
    uint64_t size; /* 0 if the register has no buffer */
    enum buffer_content content;
};

/* Starts zeroed. */
struct start {
    struct buffer_request buffers[GPR_COUNT];
    ARRAY(struct register_value) registers; /* later ones win */
    struct buffer regions;                  /* as a machine state stores them */
    uint64_t code_address;                  /* 0 for anywhere */
    uint32_t loop_registers;                /* a bit for the one that is asked for, or 0 */
    bool maps_any_address;
    bool flushes_subnormals; /* inputs too */
    bool keeps_underflow;    /* results may be subnormal: the values are the user's own */
};

/* Says which names there are, if this is not one. */
bool start_find_register(const char *name, struct named_register *found, struct error *error);
/* `number` is least significant byte first, and `fill` stands for its missing bytes. */
bool start_set_register(struct start *start, const struct named_register *target,
                        struct bytes number, uint8_t fill, struct error *error);
/* Takes NAME=VALUE: an integer, 0x and hexadecimal digits, or 1.5 or 1.5f for every lane. */
bool start_assign(struct start *start, const char *assignment, struct error *error);
/* Takes REGISTER=BYTES[:zeros|random|float|double]. */
bool start_add_buffer(struct start *start, const char *request, struct error *error);
/* A bit for each general register that has been given a value. */
uint32_t start_given_gprs(const struct start *start);
/* Whether any vector register, or any memory, has been given its values. */
bool start_has_own_data(const struct start *start);
/* What was asked for, and for the rest values that suit the code. General registers that were not
 * asked for are left 0. */
void start_write_registers(const struct start *start, const struct survey *survey,
                           bool is_at_function, struct machine_state *state);
void start_free(struct start *start);
