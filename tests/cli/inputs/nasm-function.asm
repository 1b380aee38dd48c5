; check traps unless it finds its data.
bits 64
default rel
%define HALF(x) (x // 2)
section .rodata
text: db 'a;#b', 0
section .text
global check
check:
    mov eax, HALF(8)            ; nop
.again:
    dec eax
    jnz .again
    cmp byte [text + 2], '#'
    jne .wrong
    ret
.wrong:
    ud2
square:
.again:
    imul edi, edi
    ret
