/* 128 additions and two instructions to loop, for x1 iterations. */
    .text
    .globl run_known_loop
run_known_loop:
    .rept 128
    add x0, x0, x1
    .endr
    subs x1, x1, #1
    b.ne run_known_loop
    ret

    .section .note.GNU-stack, "", %progbits
