#include "collector/harness.h"

#include "collector/x86/regions.h"
#include "collector/x86/switch.h"
#include "collector/x86/tape.h"
#include "collector/x86/vector_image.h"
#include "isa/x86/jump_padding.h"

#include <asm/hwcap2.h>
#include <asm/prctl.h>
#include <cpuid.h>
#include <linux/audit.h>
#include <signal.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    PAGE = STATE_PAGE,
    LOOP_END_SIZE = 48, /* padding, the count, the branch and the jump back to switch_return */
    USER_FLAGS = FLAGS_ARITHMETIC | 1 << 10,
    REQUEST_STATE_PERMISSION = 0x1023, /* ARCH_REQ_XCOMP_PERM */
    TILE_DATA_COMPONENT = 18,
    TILE_BITS = 8192,
};

_Alignas(PAGE) struct switch_block switch_block;
_Static_assert(offsetof(struct switch_block, flags) == SWITCH_FLAGS, "layout");
_Static_assert(offsetof(struct switch_block, components) == SWITCH_COMPONENTS, "layout");
_Static_assert(offsetof(struct switch_block, last_gprs) == SWITCH_LAST_GPRS, "layout");
_Static_assert(offsetof(struct switch_block, writes_fs) == SWITCH_WRITES_FS, "layout");
_Static_assert(offsetof(struct switch_block, clean_image) == SWITCH_CLEAN_IMAGE, "layout");
_Static_assert(offsetof(struct switch_block, image) == SWITCH_IMAGE, "layout");

/* What a snippet can change for good, and entering the next one would not set. */
struct lasting_state {
    uint64_t selectors[4], gs_base, protection_keys;
};

static struct lasting_state initial_state;
static bool has_protection_keys;

static struct run {
    uint64_t iterations, entries, entries_made;
    struct tape tape;
    bool has_left_gprs; /* an earlier entry of this job has ended */
} run;

static struct lasting_state read_lasting_state(void)
{
    struct lasting_state state = {0};
    __asm__ volatile("mov %%ds, %k0\nmov %%es, %k1\nmov %%fs, %k2\nmov %%gs, %k3"
                     : "=r"(state.selectors[0]), "=r"(state.selectors[1]), "=r"(state.selectors[2]),
                       "=r"(state.selectors[3]));
    if (switch_block.writes_fs)
        __asm__ volatile("rdgsbase %0" : "=r"(state.gs_base));
    if (has_protection_keys)
        __asm__ volatile("rdpkru" : "=a"(state.protection_keys) : "c"(0) : "rdx");
    return state;
}

void harness_prepare_process(void)
{
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
    has_protection_keys = __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) && ecx & bit_OSPKE;
    switch_block.components = vector_image_detect();
    switch_block.writes_fs = getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE;
    vector_image_write_clean(switch_block.clean_image);
    syscall(SYS_arch_prctl, ARCH_GET_FS, &switch_block.own_fs_base);
    /* Refused where there is no AMX, and then no job needs it. */
    syscall(SYS_arch_prctl, REQUEST_STATE_PERMISSION, TILE_DATA_COMPONENT);
    initial_state = read_lasting_state();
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

/* Takes STATE_UNTIMED_SETUP_GAP bytes. */
static void put_far_jump(uint8_t *at, void (*target)(void))
{
    const uint8_t jmp_through_next_word[] = {0xff, 0x25, 0, 0, 0, 0};
    put(put(at, jmp_through_next_word, sizeof jmp_through_next_word), &target, sizeof target);
}

/* The count fuses with the jump, so the two move as one. */
static uint8_t *pad_back_edge(struct harness *harness, uint8_t *at)
{
    const struct job_code *code = &harness->code;
    const size_t jnz_size = 6;
    size_t size = jnz_size + (code->loop_register == LOOP_IN_MEMORY ? 7 : 3);
    size_t padding = code->traits & JOB_PADS_BACK_EDGE ? jump_padding((uint64_t)at, size) : 0;
    if (padding > 0)
        jump_padding_write(at, padding);
    harness->loop_instructions = 2 + (padding > 0);
    return at + padding;
}

static void write_loop(struct harness *harness)
{
    const struct job_code *code = &harness->code;
    uint8_t *at = harness->loop;
    for (uint32_t i = 0; i < code->unroll; i++)
        at = put(at, code->body.data, code->body.size);
    at = pad_back_edge(harness, put(at, code->rewind.data, code->rewind.size));
    if (code->loop_register == LOOP_IN_MEMORY) {
        const uint8_t dec_rip_relative[] = {0x48, 0xff, 0x0d};
        at = put_distance(put(at, dec_rip_relative, 3), harness->counter);
    } else {
        const uint8_t dec_register[] = {(uint8_t)(0x48 | code->loop_register >> 3), 0xff,
                                        (uint8_t)(0xc8 | (code->loop_register & 7))};
        at = put(at, dec_register, 3);
    }
    const uint8_t jnz[] = {0x0f, 0x85};
    harness->back_edge = at;
    at = put_distance(put(at, jnz, sizeof jnz), harness->loop);
    put_far_jump(at, switch_return);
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
    size_t gap = code->traits & JOB_UNTIMED_SETUP ? STATE_UNTIMED_SETUP_GAP : 0;
    uint64_t start = address - gap - code->setup.size;
    if (!regions_map_range(start, end, PROT_READ | PROT_WRITE | PROT_EXEC))
        return "its code cannot be mapped at the address that it asks for";
    harness->loop = pointer_to(address);
    harness->setup = pointer_to(start);
    harness->counter = code->loop_register == LOOP_IN_MEMORY
                           ? (uint64_t *)pointer_to(counter)
                           : &switch_block.gprs[code->loop_register];
    put(harness->setup, code->setup.data, code->setup.size);
    if (gap > 0)
        put_far_jump(harness->loop - gap, switch_capture);
    write_loop(harness);
    return NULL;
}

static void load_state(const struct harness *harness)
{
    const struct machine_state *state = (const struct machine_state *)harness->code.state.data;
    memcpy(switch_block.gprs, state->gprs, sizeof state->gprs);
    switch_block.flags = state->flags & USER_FLAGS;
    switch_block.fs_base = state->fs_base;
    switch_block.gs_base = state->gs_base;
    switch_block.target = (uint64_t)harness->setup;
    vector_image_write(switch_block.image, state);
}

const char *harness_open(struct harness *harness, const struct job_code *code)
{
    if (code->state.size < sizeof(struct machine_state) || code->unroll == 0 ||
        code->loop_register < LOOP_IN_MEMORY || code->loop_register >= GPR_COUNT)
        return "its description is malformed";
    const struct machine_state *state = (const struct machine_state *)code->state.data;
    uint32_t bits = state->uses_tiles ? TILE_BITS : state->vector_bits;
    *harness = (struct harness){.code = *code, .wide_vector_bits = bits > 128 ? bits : 0};
    const char *problem = map_code(harness, state->code_address);
    if (problem)
        return problem;
    if (code->traits & JOB_COMPARES_TRIPS &&
        !regions_map_range(STATE_TAPE_ADDRESS, STATE_TAPE_ADDRESS + sizeof run.tape,
                           PROT_READ | PROT_WRITE))
        return "its tape cannot be mapped";
    run.has_left_gprs = false;
    load_state(harness);
    return regions_map(state_regions(code->state));
}

bool harness_close(const struct harness *harness)
{
    const struct machine_state *state = (const struct machine_state *)harness->code.state.data;
    struct lasting_state now = read_lasting_state();
    return !state->uses_tiles && state->gs_base == 0 &&
           memcmp(&now, &initial_state, sizeof now) == 0 && regions_release();
}

void harness_reduce_unroll(struct harness *harness, uint32_t unroll)
{
    harness->code.unroll = unroll;
    write_loop(harness);
}

void harness_begin(const struct harness *harness, uint64_t iterations)
{
    run.iterations = iterations;
    run.entries = 1;
    run.entries_made = 0;
    if (!harness_has_trips(&harness->code))
        return;
    uint64_t trips = MIN(MAX(harness->trips, iterations), HARNESS_MOST_TRIPS);
    tape_write(&run.tape, trips, iterations);
    run.iterations = harness->code.traits & JOB_ENTERS_ANEW ? 1 : trips;
    run.entries = trips / run.iterations;
}

static void choose_trip(const struct harness *harness)
{
    if (harness->code.traits & JOB_COMPARES_TRIPS) {
        run.tape.cursor =
            STATE_TAPE_ADDRESS + offsetof(struct tape, choices) - 1 + run.entries_made;
        memcpy(pointer_to(STATE_TAPE_ADDRESS), &run.tape, sizeof run.tape);
    } else if (run.tape.choices[run.entries_made] < STATE_TRIP_JITTERS) {
        switch_block.target = (uint64_t)switch_return;
    }
}

bool harness_prepare_entry(const struct harness *harness)
{
    if (run.entries_made == run.entries)
        return false;
    const struct machine_state *state = (const struct machine_state *)harness->code.state.data;
    regions_restore();
    switch_block.target = (uint64_t)harness->setup;
    if (harness->code.traits & JOB_UNTIMED_SETUP) {
        load_state(harness);
        switch_to_snippet();
        switch_block.target = (uint64_t)harness->loop;
    }
    for (unsigned i = 0; run.has_left_gprs && state->kept_gprs >> i; i++)
        if (state->kept_gprs >> i & 1)
            switch_block.gprs[i] = switch_block.last_gprs[i];
    if (harness_has_trips(&harness->code))
        choose_trip(harness);
    *harness->counter = run.iterations;
    run.entries_made++;
    run.has_left_gprs = true;
    return true;
}

double harness_enter(const struct harness *harness)
{
    (void)harness;
    return (double)switch_to_snippet();
}

double harness_run(const struct harness *harness, uint64_t iterations)
{
    double ticks = 0;
    for (harness_begin(harness, iterations); harness_prepare_entry(harness);)
        ticks += harness_enter(harness);
    return ticks;
}

bool harness_map_on_demand(uint64_t address)
{
    return regions_map_on_demand(address);
}

void harness_locate(const struct harness *harness, int signal, const void *context,
                    struct fault *fault)
{
    const struct job_code *code = &harness->code;
    const uint8_t int3 = 0xcc;
    const size_t system_call_size = 2;
    const greg_t *registers = ((const ucontext_t *)context)->uc_mcontext.gregs;
    const uint8_t *at = pointer_to((uint64_t)registers[REG_RIP]);
    fault->first_argument =
        (int32_t)registers[fault->call_architecture == AUDIT_ARCH_I386 ? REG_RBX : REG_RDI];
    fault->is_out_of_pages = regions_are_exhausted();
    /* A system call and a breakpoint report the address after themselves. */
    if (signal == SIGSYS)
        at -= system_call_size;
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
