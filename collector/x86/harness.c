#include "collector/harness.h"

#include "collector/x86/switch.h"
#include "collector/x86/vector_image.h"

#include <asm/prctl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    PAGE = 4096,
    LOOP_END_SIZE = 32, /* the count, the branch and the jump back to switch_return */
    USER_FLAGS = FLAGS_ARITHMETIC | 1 << 10,
    REQUEST_STATE_PERMISSION = 0x1023, /* ARCH_REQ_XCOMP_PERM */
    TILE_DATA_COMPONENT = 18,
};

_Alignas(PAGE) struct switch_block switch_block;
_Static_assert(offsetof(struct switch_block, flags) == SWITCH_FLAGS, "layout");
_Static_assert(offsetof(struct switch_block, components) == SWITCH_COMPONENTS, "layout");
_Static_assert(offsetof(struct switch_block, clean_image) == SWITCH_CLEAN_IMAGE, "layout");
_Static_assert(offsetof(struct switch_block, image) == SWITCH_IMAGE, "layout");

void harness_prepare_process(void)
{
    switch_block.components = vector_image_detect();
    vector_image_write_clean(switch_block.clean_image);
    syscall(SYS_arch_prctl, ARCH_GET_FS, &switch_block.own_fs_base);
    /* Refused where there is no AMX, and then no job needs it. */
    syscall(SYS_arch_prctl, REQUEST_STATE_PERMISSION, TILE_DATA_COMPONENT);
}

static uint8_t *pointer_to(uint64_t address)
{
    return (uint8_t *)address; /* NOLINT(performance-no-int-to-ptr): jobs choose addresses */
}

static bool map_range(uint64_t start, uint64_t end, int protection)
{
    start -= start % PAGE;
    return end > start && mmap(pointer_to(start), roundup(end, (uint64_t)PAGE) - start, protection,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE | MAP_POPULATE, -1,
                               0) == pointer_to(start);
}

static struct bytes regions_of(const struct job_code *code)
{
    return (struct bytes){code->state.data + sizeof(struct machine_state),
                          code->state.size - sizeof(struct machine_state)};
}

static const char *map_regions(const struct job_code *code)
{
    struct bytes rest = regions_of(code);
    struct state_region region;
    struct bytes pattern;
    uint64_t total = 0;
    while (state_next_region(&rest, &region, &pattern)) {
        total += MIN(region.size, JOB_MAX_MEMORY + 1);
        if (total > JOB_MAX_MEMORY)
            return "it asks for more memory than the limit";
        if (!map_range(region.address, region.address + region.size, PROT_READ | PROT_WRITE))
            return "its memory cannot be mapped at the address that it asks for";
    }
    return rest.size == 0 ? NULL : "its initial memory is malformed";
}

static void restore_regions(const struct job_code *code)
{
    struct bytes rest = regions_of(code);
    struct state_region region;
    struct bytes pattern;
    while (state_next_region(&rest, &region, &pattern)) {
        uint8_t *memory = pointer_to(region.address);
        size_t filled = MIN(pattern.size, region.size);
        memcpy(memory, pattern.data, filled);
        for (; filled < region.size; filled *= 2)
            memcpy(memory + filled, memory, MIN(filled, region.size - filled));
    }
}

static uint8_t *put(uint8_t *at, const void *bytes, size_t size)
{
    return size > 0 ? mempcpy(at, bytes, size) : at;
}

static uint8_t *put_distance(uint8_t *at, const void *target)
{
    int32_t distance = (int32_t)((const uint8_t *)target - (at + sizeof distance));
    return put(at, &distance, sizeof distance);
}

static void write_loop(struct harness *harness)
{
    const struct job_code *code = &harness->code;
    uint8_t *at = harness->loop;
    for (uint32_t i = 0; i < code->unroll; i++)
        at = put(at, code->body.data, code->body.size);
    at = put(at, code->rewind.data, code->rewind.size);
    if (code->loop_register == LOOP_IN_MEMORY) {
        const uint8_t dec_rip_relative[] = {0x48, 0xff, 0x0d};
        at = put_distance(put(at, dec_rip_relative, 3), harness->counter);
    } else {
        const uint8_t dec_register[] = {(uint8_t)(0x48 | code->loop_register >> 3), 0xff,
                                        (uint8_t)(0xc8 | (code->loop_register & 7))};
        at = put(at, dec_register, 3);
    }
    const uint8_t jnz[] = {0x0f, 0x85};
    const uint8_t jmp_through_next_word[] = {0xff, 0x25, 0, 0, 0, 0};
    uint64_t way_back = (uint64_t)switch_return;
    harness->back_edge = at;
    at = put_distance(put(at, jnz, sizeof jnz), harness->loop);
    at = put(at, jmp_through_next_word, sizeof jmp_through_next_word);
    put(at, &way_back, sizeof way_back);
}

static const char *map_code(struct harness *harness, uint64_t address)
{
    const struct job_code *code = &harness->code;
    uint64_t size = (uint64_t)code->unroll * code->body.size + code->rewind.size + LOOP_END_SIZE;
    if (size > JOB_MAX_CODE)
        return "its unrolled code is larger than the limit";
    /* The counter has a page to itself: a store near code counts as self-modifying code. */
    uint64_t counter = roundup(address + size, (uint64_t)PAGE);
    uint64_t end = counter + (code->loop_register == LOOP_IN_MEMORY ? PAGE : 0);
    if (!map_range(address - code->setup.size, end, PROT_READ | PROT_WRITE | PROT_EXEC))
        return "its code cannot be mapped at the address that it asks for";
    harness->loop = pointer_to(address);
    harness->setup = harness->loop - code->setup.size;
    harness->counter = code->loop_register == LOOP_IN_MEMORY
                           ? (uint64_t *)pointer_to(counter)
                           : &switch_block.gprs[code->loop_register];
    put(harness->setup, code->setup.data, code->setup.size);
    write_loop(harness);
    return NULL;
}

const char *harness_open(struct harness *harness, const struct job_code *code)
{
    if (code->state.size < sizeof(struct machine_state) || code->unroll == 0 ||
        code->loop_register < LOOP_IN_MEMORY || code->loop_register >= GPR_COUNT)
        return "its description is malformed";
    const struct machine_state *state = (const struct machine_state *)code->state.data;
    *harness = (struct harness){.code = *code,
                                .has_wide_vectors = state->vector_bits > 128 || state->uses_tiles};
    const char *problem = map_code(harness, state->code_address);
    if (problem)
        return problem;
    memcpy(switch_block.gprs, state->gprs, sizeof state->gprs);
    switch_block.flags = state->flags & USER_FLAGS;
    switch_block.fs_base = state->fs_base;
    switch_block.gs_base = state->gs_base;
    switch_block.target = (uint64_t)harness->setup;
    vector_image_write(switch_block.image, state);
    return map_regions(code);
}

void harness_reduce_unroll(struct harness *harness, uint32_t unroll)
{
    harness->code.unroll = unroll;
    write_loop(harness);
}

double harness_run(const struct harness *harness, uint64_t iterations)
{
    restore_regions(&harness->code);
    *harness->counter = iterations;
    return (double)switch_to_snippet();
}

void harness_locate(const struct harness *harness, int signal, const void *context,
                    struct fault *fault)
{
    const struct job_code *code = &harness->code;
    const uint8_t int3 = 0xcc;
    const uint8_t *at =
        pointer_to((uint64_t)((const ucontext_t *)context)->uc_mcontext.gregs[REG_RIP]);
    /* A breakpoint reports the address after itself. */
    if (signal == SIGTRAP && at > harness->setup && at <= harness->back_edge && at[-1] == int3)
        at--;
    const uint8_t *rewind =
        harness->back_edge ? harness->loop + code->unroll * code->body.size : NULL;
    fault->instruction_address = (uint64_t)at;
    fault->part = PART_ELSEWHERE;
    if (at >= harness->setup && at < harness->loop) {
        fault->part = PART_SETUP;
        fault->offset = (uint32_t)(at - harness->setup);
    } else if (at >= harness->loop && at < rewind) {
        fault->part = PART_BODY;
        fault->offset = (uint32_t)((size_t)(at - harness->loop) % code->body.size);
    } else if (rewind && at >= rewind && at < rewind + code->rewind.size) {
        fault->part = PART_REWIND;
        fault->offset = (uint32_t)(at - rewind);
    }
}
