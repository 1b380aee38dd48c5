/* A system call without the C library, which keeps errno where a snippet's fs may not point. */
#pragma once

#include <stdint.h>

/* Takes five arguments. The sixth is read from memory, and is in no register afterwards. Returns
 * a negative errno on failure. */
static inline long system_call(long call, const long arguments[5], const uint64_t *sixth)
{
    register long fourth __asm__("r10") = arguments[3];
    register long fifth __asm__("r8") = arguments[4];
    __asm__ volatile("mov %[sixth], %%r9\n"
                     "syscall\n"
                     "xor %%r9d, %%r9d"
                     : "+a"(call)
                     : "D"(arguments[0]), "S"(arguments[1]), "d"(arguments[2]), "r"(fourth),
                       "r"(fifth), [sixth] "m"(*sixth)
                     : "rcx", "r9", "r11", "cc", "memory");
    return call;
}
