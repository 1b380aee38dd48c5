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

/* After a system call, some cores run calls and returns slowly for thousands of cycles. */
.macro set_segment_base instruction, operation, base
    mov rsi, FIELD(\base)
    test rsi, rsi
    jz 2f
    cmp qword ptr FIELD(SWITCH_WRITES_FS), 0
    jz 1f
    \instruction rsi
    jmp 2f
1:  mov edi, \operation
    mov eax, SYS_arch_prctl
    syscall
2:
.endm

.macro each_gpr operation, first
    .set slot, \first
    .irp name, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
    \operation \name
    .set slot, slot + 8
    .endr
.endm

.macro load_gpr name
    mov \name, FIELD(slot)
.endm

.macro save_gpr name
    mov FIELD(slot), \name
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
    set_segment_base wrfsbase, ARCH_SET_FS, SWITCH_FS_BASE
    set_segment_base wrgsbase, ARCH_SET_GS, SWITCH_GS_BASE
    restore_vectors SWITCH_IMAGE
    mfence
    read_ticks
    mov FIELD(SWITCH_STARTED), rax
    push qword ptr FIELD(SWITCH_FLAGS)
    popfq
    each_gpr load_gpr, SWITCH_GPRS
    lfence
    jmp FIELD(SWITCH_TARGET)

    .globl switch_capture
switch_capture:
    each_gpr save_gpr, SWITCH_GPRS
    mov rsp, FIELD(SWITCH_OWN_STACK)
    pushfq
    pop qword ptr FIELD(SWITCH_FLAGS)
    mov eax, FIELD(SWITCH_COMPONENTS)
    xor edx, edx
    test eax, eax
    jz 1f
    xsave64 FIELD(SWITCH_IMAGE)
    jmp 2f
1:  fxsave64 FIELD(SWITCH_IMAGE)
2:  cmp qword ptr FIELD(SWITCH_WRITES_FS), 0
    jz 5f
    rdgsbase rax
    mov FIELD(SWITCH_GS_BASE), rax
    rdfsbase rax
    cmp rax, FIELD(SWITCH_OWN_FS_BASE)
    je 5f
    mov FIELD(SWITCH_FS_BASE), rax
    jmp 5f

    .globl switch_return
switch_return:
    each_gpr save_gpr, SWITCH_LAST_GPRS
    read_ticks
5:
    mov rsp, FIELD(SWITCH_OWN_STACK)
    popfq
    sub rax, FIELD(SWITCH_STARTED)
    mov rbx, rax
    restore_vectors SWITCH_CLEAN_IMAGE
    set_segment_base wrfsbase, ARCH_SET_FS, SWITCH_OWN_FS_BASE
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
