#include "collector/x86/vector_image.h"

#include <cpuid.h>
#include <string.h>

enum component {
    COMPONENT_X87 = 0,
    COMPONENT_SSE = 1,
    COMPONENT_YMM_HIGH = 2,
    COMPONENT_MASKS = 5,
    COMPONENT_ZMM_HIGH = 6,
    COMPONENT_ZMM_16_TO_31 = 7,
    COMPONENT_COUNT,
    VECTOR_COMPONENTS = 0xe7,
};

/* The part that fxrstor reads, and xrstor's header. */
struct legacy_area {
    uint16_t x87_control, x87_status;
    uint8_t x87_valid;
    uint8_t last_instruction[19];
    uint32_t mxcsr, mxcsr_mask;
    uint8_t x87[8][16];
    uint8_t xmm[16][16];
    uint8_t reserved[96];
    uint64_t present; /* a component that is absent is set to its clean initial state */
};

static uint64_t enabled;
static size_t offsets[COMPONENT_COUNT];

uint64_t vector_image_detect(void)
{
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
    __cpuid(1, eax, ebx, ecx, edx);
    if (!(ecx & bit_OSXSAVE))
        return 0;
    __asm__("xgetbv" : "=a"(eax), "=d"(edx) : "c"(0));
    enabled = eax & VECTOR_COMPONENTS;
    for (unsigned component = COMPONENT_YMM_HIGH; component < COMPONENT_COUNT; component++) {
        if (enabled >> component & 1) {
            __cpuid_count(0xd, component, eax, ebx, ecx, edx);
            offsets[component] = ebx;
        }
    }
    return enabled;
}

/* Copies `count` pieces of `size` bytes, which lie `stride` apart, into one component. */
static void write_component(uint8_t *image, enum component component, const void *first,
                            size_t count, size_t size, size_t stride)
{
    if (!(enabled >> component & 1))
        return;
    ((struct legacy_area *)image)->present |= 1U << component;
    for (size_t i = 0; i < count; i++)
        memcpy(image + offsets[component] + i * size, (const uint8_t *)first + i * stride, size);
}

void vector_image_write(uint8_t *image, const struct machine_state *state)
{
    struct legacy_area *legacy = (struct legacy_area *)image;
    unsigned top = (8U - state->x87_depth) & 7;
    legacy->x87_control = state->x87_control;
    legacy->x87_status = (uint16_t)(top << 11);
    legacy->x87_valid = state->x87_depth ? (uint8_t)(0xff << top) : 0;
    legacy->mxcsr = state->mxcsr & 0xffff;
    legacy->present = 1U << COMPONENT_X87 | 1U << COMPONENT_SSE;
    memcpy(legacy->x87, state->x87, sizeof legacy->x87);
    for (size_t i = 0; i < 16; i++)
        memcpy(legacy->xmm[i], state->vectors[i], sizeof legacy->xmm[i]);

    const size_t stride = STATE_VECTOR_BYTES;
    if (state->vector_bits >= 256)
        write_component(image, COMPONENT_YMM_HIGH, &state->vectors[0][16], 16, 16, stride);
    if (state->vector_bits >= 512)
        write_component(image, COMPONENT_ZMM_HIGH, &state->vectors[0][32], 16, 32, stride);
    if (state->uses_evex) {
        write_component(image, COMPONENT_MASKS, state->masks, 1, sizeof state->masks, 0);
        write_component(image, COMPONENT_ZMM_16_TO_31, state->vectors[16], 16, stride, stride);
    }
}

void vector_image_write_clean(uint8_t *image)
{
    struct machine_state initial;
    state_init(&initial);
    struct legacy_area *legacy = (struct legacy_area *)image;
    legacy->x87_control = initial.x87_control;
    legacy->mxcsr = initial.mxcsr;
}
