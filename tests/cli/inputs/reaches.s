# Each function needs something that lies pages away, and that only one rule leads to.
.intel_syntax noprefix

.macro function name
    .balign 8192
    .type \name, @function
\name:
.endm

.globl by_table, by_end, by_recursion, by_descriptor, by_loader

function by_table
    lea rcx, [rip+table]
    movsxd rax, dword ptr [rcx]
    add rax, rcx
    jmp rax
.size by_table, .-by_table

function by_end
    lea rax, [rip+after]
    mov eax, [rax-16384]
    ret
.size by_end, .-by_end

function by_recursion
.Lrecursion:
    test edi, edi
    jnz 1f
    jmp distant
1:  push rbx
    mov ebx, edi
2:  xor edi, edi
    call .Lrecursion
    dec ebx
    jnz 2b
    pop rbx
    ret
.size by_recursion, .-by_recursion

function by_descriptor
    lea rax, [rip+per_thread@tlsdesc]
    call [qword ptr [rax+per_thread@tlscall]]
    cmp dword ptr fs:[rax], 3
    je 1f
    ud2
1:  ret
.size by_descriptor, .-by_descriptor

# The C library sets this pointer when a program starts.
function by_loader
    call __ctype_toupper_loc@PLT
    mov rax, [rax]
    cmp dword ptr [rax+4*'a'], 'A'
    je 1f
    ud2
1:  ret
.size by_loader, .-by_loader

function distant
    ret
.size distant, .-distant

.section .rodata
table: .long distant-table, 0x7fffffff

.data
.type array, @object
.type after, @object
array: .zero 16384
after: .zero 4
.size array, 16384
.size after, 4

.section .tdata, "awT"
    .long 1
per_thread: .long 3

.section .note.GNU-stack, ""
