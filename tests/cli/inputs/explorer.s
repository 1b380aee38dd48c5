.LCPI0_0:
        .long   3
        .zero   12
ns::check(std::pair<int, long> const&):
        movaps  xmm0, XMMWORD PTR .LCPI0_0[rip]
        movd    eax, xmm0
        mov     ecx, 1
        add     eax, DWORD PTR ns::table<2, int>::values[0+rcx*4]
        add     eax, dword ptr [rip + ns::check(std::pair<int, long> const&)::calls]
        mov     DWORD PTR ns::check(std::pair<int, long> const&)::calls[rip], 0
        cmp     eax, 10
        jne     .L5
        jmp     main::{lambda(int)#1}::operator()(int) const [clone .isra.0]
.L5:
        call    std::__throw_length_error(char const*)@PLT
main::{lambda(int)#1}::operator()(int) const [clone .isra.0]:
        ret
"cube(long)":
        imul    rdi, rdi
        ret
main:
        jmp     "cube(long)"
ns::table<2, int>::values:
        .long   5
        .long   7
ns::check(std::pair<int, long> const&)::calls:
        .zero   4
