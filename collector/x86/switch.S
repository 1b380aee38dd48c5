#include "collector/x86/switch.h"

#include <asm/prctl.h>
#include <sys/syscall.h>

#define FIELD(offset) [rip + switch_block + offset]

    .intel_syntax noprefix
    .text

.macro restore_vectors image
    mov eax, FIELD(SWITCH_COMPONENTS)
    xor edx, edx
    test eax, eax
    jz 1f
    xrstor64 FIELD(\image)
    jmp 2f
1:  fxrstor64 FIELD(\image)
2:
.endm

.macro set_segment_base operation, base
    mov rsi, FIELD(\base)
    test rsi, rsi
    jz 1f
    mov edi, \operation
    mov eax, SYS_arch_prctl
    syscall
1:
.endm

.macro read_ticks
    lfence
    rdtsc
    shl rdx, 32
    or rax, rdx
.endm

    .globl switch_to_snippet
switch_to_snippet:
    .irp name, rbx, rbp, r12, r13, r14, r15
    push \name
    .endr
    pushfq
    mov FIELD(SWITCH_OWN_STACK), rsp
    set_segment_base ARCH_SET_FS, SWITCH_FS_BASE
    set_segment_base ARCH_SET_GS, SWITCH_GS_BASE
    restore_vectors SWITCH_IMAGE
    mfence
    read_ticks
    mov FIELD(SWITCH_STARTED), rax
    push qword ptr FIELD(SWITCH_FLAGS)
    popfq
    .set slot, SWITCH_GPRS
    .irp name, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
    mov \name, FIELD(slot)
    .set slot, slot + 8
    .endr
    lfence
    jmp FIELD(SWITCH_TARGET)

    .globl switch_restart_clock
switch_restart_clock:
    mov FIELD(SWITCH_SAVED), rax
    mov FIELD(SWITCH_SAVED + 8), rdx
    mfence
    lfence
    rdtsc
    mov FIELD(SWITCH_STARTED), eax
    mov FIELD(SWITCH_STARTED + 4), edx
    mov rax, FIELD(SWITCH_SAVED)
    mov rdx, FIELD(SWITCH_SAVED + 8)
    lfence
    jmp FIELD(SWITCH_LOOP)

    .globl switch_return
switch_return:
    read_ticks
    mov rsp, FIELD(SWITCH_OWN_STACK)
    popfq
    sub rax, FIELD(SWITCH_STARTED)
    mov rbx, rax
    restore_vectors SWITCH_CLEAN_IMAGE
    cmp qword ptr FIELD(SWITCH_WRITES_FS), 0
    jz 3f
    mov rsi, FIELD(SWITCH_OWN_FS_BASE)
    wrfsbase rsi
    jmp 4f
3:  set_segment_base ARCH_SET_FS, SWITCH_OWN_FS_BASE
4:
    mov rax, rbx
    .irp name, r15, r14, r13, r12, rbp, rbx
    pop \name
    .endr
    ret

    .globl harness_enter_handler
harness_enter_handler:
    push 0
    popfq
    ret

    .section .note.GNU-stack, "", @progbits
