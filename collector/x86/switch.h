/* The block through which harness.c and switch.S pass a snippet's registers and its time. */
#pragma once

#define SWITCH_GPRS 0
#define SWITCH_FLAGS 128
#define SWITCH_FS_BASE 136
#define SWITCH_GS_BASE 144
#define SWITCH_OWN_FS_BASE 152
#define SWITCH_OWN_STACK 160
#define SWITCH_TARGET 168
#define SWITCH_STARTED 176
#define SWITCH_COMPONENTS 184
#define SWITCH_WRITES_FS 192
#define SWITCH_LAST_GPRS 200
#define SWITCH_CLEAN_IMAGE 384
#define SWITCH_IMAGE 960

#ifndef __ASSEMBLER__
#include <stdint.h>

struct switch_block {
    uint64_t gprs[16], flags;
    uint64_t fs_base, gs_base, own_fs_base, own_stack;
    uint64_t target, started;
    uint64_t components;    /* for xrstor, or 0 on a CPU that has only fxrstor */
    uint64_t writes_fs;     /* the kernel allows wrfsbase, which saves a system call in every run */
    uint64_t last_gprs[16]; /* as the code left them */
    _Alignas(64) uint8_t clean_image[576];
    uint8_t image[3264]; /* reaches past the last AVX-512 component */
};

extern struct switch_block switch_block;

/* Loads the registers and jumps to `target`. Returns the ticks until the code there jumps to
 * switch_return, whatever it did to the registers. */
uint64_t switch_to_snippet(void);
void switch_return(void);
/* Set-up code jumps here instead, which makes the registers as it left them the ones to load. */
void switch_capture(void);
#endif
