#include "collector/known_loop.h"

enum {
    ADDITIONS = 128,
    OTHER_INSTRUCTIONS = 4,
};

/* The additions are a chain of one cycle each, of a product, which no core folds at rename. The
 * load and the vector addition run beside them, and give the counters of those units something to
 * count. */
__asm__(".pushsection .text\n"
        "known_loop_run:\n"
        "    imul $1, %rsi, %rdx\n"
        ".p2align 6\n"
        "known_loop_start:\n"
        ".rept 128\n"
        "    add %rdx, %rdi\n"
        ".endr\n"
        "    mov (%rsp), %rax\n"
        "    paddd %xmm1, %xmm0\n"
        "    dec %rsi\n"
        "known_loop_back_edge:\n"
        "    jnz known_loop_start\n"
        "    ret\n"
        ".popsection");

__attribute__((visibility("hidden"))) void known_loop_run(const void *unused, uint64_t iterations);
__attribute__((visibility("hidden"))) void known_loop_start(void);
__attribute__((visibility("hidden"))) void known_loop_back_edge(void);

struct counted_loop known_loop(void)
{
    return (struct counted_loop){.run = known_loop_run,
                                 .bodies = ADDITIONS,
                                 .instructions = ADDITIONS + OTHER_INSTRUCTIONS,
                                 .start = (uint64_t)known_loop_start,
                                 .back_edge = (uint64_t)known_loop_back_edge};
}
