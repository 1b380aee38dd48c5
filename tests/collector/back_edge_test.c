/* The real harness keeps its loop's jump off 32-byte boundaries on the CPUs that need it. */
#include "collector/runner_link.h"
#include "isa/x86/cpu.h"
#include "isa/x86/state.h"
#include "tests/harness/test.h"

#include <string.h>

static struct runner_link runner;
static struct runner_reply reply;

/* The body and the rewind together have `size` bytes. */
static void run(size_t size, struct bytes rewind, int32_t loop_register, uint32_t traits)
{
    uint8_t nops[128];
    struct machine_state state;
    memset(nops, 0x90, sizeof nops);
    state_init(&state);
    struct runner_request request = {.code = {.state = {(const uint8_t *)&state, sizeof state},
                                              .body = {nops, size - rewind.size},
                                              .rewind = rewind,
                                              .unroll = 1,
                                              .loop_register = loop_register,
                                              .traits = traits},
                                     .quiet_probe = NAN,
                                     .fixed_samples = 1};
    REQUIRE(runner_link_measure(&runner, &request, &reply, &(struct error){0}));
}

/* The rewind reads two bytes of what follows it, and gives them away as the address of a fault. */
static bool is_decrement_at(size_t offset, size_t size, int32_t loop_register, uint32_t traits)
{
    /* movzx eax, word [rip + 2 + offset]; mov al, [rax] */
    const uint8_t peek[] = {0x0f, 0xb7, 0x05, (uint8_t)(2 + offset), 0, 0, 0, 0x8a, 0x00};
    run(size, (struct bytes){peek, sizeof peek}, loop_register, traits);
    return reply.fault.data_address == 0xff48;
}

static void the_pair_moves_to_the_next_block_only_if_it_must(void)
{
    for (int32_t loop_register = LOOP_IN_MEMORY; loop_register <= RCX; loop_register += 2) {
        size_t pair = loop_register == LOOP_IN_MEMORY ? 13 : 9;
        for (size_t size = 32; size < 64; size++) {
            size_t moved = size + pair >= 64 ? 64 - size : 0;
            CHECK_THAT(is_decrement_at(moved, size, loop_register, JOB_PADS_BACK_EDGE), "%zu",
                       size);
            CHECK_THAT(is_decrement_at(0, size, loop_register, 0), "%zu", size);
            run(size, (struct bytes){0}, loop_register, JOB_PADS_BACK_EDGE);
            CHECK_INTEGER(reply.outcome, OUTCOME_MEASURED);
        }
    }
    runner_link_close(&runner);
}

static void the_table_knows_which_cpus_need_it(void)
{
    static const struct cpu cpus[] = {{"GenuineIntel", 6, 0x55, 4, .has_jump_erratum = true},
                                      {"GenuineIntel", 6, 0x55, 7, .has_jump_erratum = true},
                                      {"GenuineIntel", 6, 0xa5, 5, .has_jump_erratum = true},
                                      {"GenuineIntel", 6, 0x6a, 6},
                                      {"AuthenticAMD", 0x19, 0x11, 1}};
    TABLE_EACH(known, cpus) {
        struct cpu cpu = *known;
        cpu.has_jump_erratum = !known->has_jump_erratum;
        cpu_name_uarch(&cpu);
        CHECK(cpu.has_jump_erratum == known->has_jump_erratum);
    }
}

const struct test tests[] = {TEST(the_pair_moves_to_the_next_block_only_if_it_must),
                             TEST(the_table_knows_which_cpus_need_it),
                             {0}};
