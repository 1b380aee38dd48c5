#include "planner/user/x86/rehearsal/rehearsal.h"
#include "tests/harness/test.h"

#include <string.h>
#include <sys/mman.h>

enum {
    PROGRAMS = 40,
    LENGTH = 60,
    USED = 4,
    CODE_SIZE = 4096,
};

static const int used[USED] = {RAX, RCX, RDX, RSI};
static const char *const names[][USED] = {{"rax", "rcx", "rdx", "rsi"},
                                          {"eax", "ecx", "edx", "esi"},
                                          {"ax", "cx", "dx", "si"},
                                          {"al", "cl", "dl", "sil"}};

/* A and B are registers of one size, and W and X of one size above a byte. N is a number and C a
 * condition. Each reads only flags that it has defined. */
static const char *const patterns[] = {"add A, B",
                                       "sub A, N",
                                       "xor A, B",
                                       "or A, N",
                                       "and A, B",
                                       "not A",
                                       "neg A",
                                       "inc A",
                                       "dec A",
                                       "mov A, B",
                                       "xchg A, B",
                                       "shl A, N",
                                       "shr A, cl",
                                       "sar A, N",
                                       "rol A, N",
                                       "ror A, cl",
                                       "imul W, X",
                                       "imul W, X, N",
                                       "mul A",
                                       "imul A",
                                       "bswap rsi",
                                       "bswap ecx",
                                       "cdq",
                                       "cqo",
                                       "cdqe",
                                       "movzx eax, dh",
                                       "mov ch, al",
                                       "movsx rdx, si",
                                       "movsxd rsi, ecx",
                                       "lea W, [rax+rsi*4-N]",
                                       "cmp A, B; setC dl",
                                       "add A, B; setC al",
                                       "test A, B; cmovC W, X",
                                       "cmp A, B; adc A, N",
                                       "cmp A, B; inc W; sbb A, B",
                                       "bt W, X; setc cl",
                                       "or W, 8; bsf X, W",
                                       "or W, 8; bsr X, W",
                                       "push rax; add byte ptr [rsp+3], N; pop rsi",
                                       "push rdx; mov [rsp+1], cx; pop rax",
                                       "xor edx, edx; or ecx, 1; div ecx",
                                       "cqo; or rsi, 2; and rsi, -2; idiv rsi",
                                       "cmp A, B; jC 1f; inc rax; 1:"};

static void append_instruction(struct buffer *text)
{
    static const char *const conditions[] = {"o", "b", "ae", "e",  "ne", "be", "a",
                                             "s", "p", "l",  "ge", "le", "g"};
    const char *const *any = names[test_random(4)];
    const char *const *wide = names[test_random(3)];
    const char *registers[] = {any[test_random(USED)], any[test_random(USED)],
                               wide[test_random(USED)], wide[test_random(USED)]};
    for (const char *at = patterns[test_random(COUNT_OF(patterns))]; *at; at++) {
        const char *place = strchr("ABWX", *at);
        if (place)
            buffer_append_text(text, registers[strcspn("ABWX", (char[]){*at, 0})]);
        else if (*at == 'N')
            buffer_printf(text, "%d", 1 + (int)test_random(100));
        else if (*at == 'C')
            buffer_append_text(text, conditions[test_random(COUNT_OF(conditions))]);
        else
            buffer_append_byte(text, (uint8_t)*at);
    }
    buffer_append_byte(text, '\n');
}

static void run_natively(struct bytes code, uint64_t (*values)[USED])
{
    uint8_t *page = mmap(NULL, CODE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(page != MAP_FAILED && code.size < CODE_SIZE);
    memcpy(page, code.data, code.size);
    page[code.size] = 0xc3;
    __asm__ volatile("sub $128, %%rsp; call *%4; add $128, %%rsp"
                     : "+a"((*values)[0]), "+c"((*values)[1]), "+d"((*values)[2]),
                       "+S"((*values)[3])
                     : "b"(page)
                     : "cc", "memory");
    munmap(page, CODE_SIZE);
}

static void integers_come_out_as_on_the_cpu(void)
{
    static const struct image image;
    static const struct survey survey;
    static const struct flow flow;
    struct rehearsal *rehearsal = memory_allocate(1, sizeof *rehearsal);
    for (int program = 0; program < PROGRAMS; program++) {
        struct buffer text = {0};
        struct buffer code = {0};
        struct start start = {0};
        struct error error;
        uint64_t values[USED];
        for (int i = 0; i < LENGTH; i++)
            append_instruction(&text);
        REQUIRE(CHECK_THAT(user_code_assemble(buffer_text(&text), "program", &code, &error), "%s",
                           error.message));
        for (int i = 0; i < USED; i++) {
            struct named_register target;
            values[i] = test_random(UINT64_MAX) * 0x9e3779b97f4a7c15;
            start_find_register(names[0][i], &target, &error);
            start_set_register(&start, &target, (struct bytes){(uint8_t *)&values[i], 8}, 0,
                               &error);
        }
        rehearsal_open(rehearsal,
                       &(struct script){.image = &image,
                                        .start = &start,
                                        .survey = &survey,
                                        .body = {STATE_CODE_ADDRESS, buffer_bytes(&code)},
                                        .flow = &flow});
        rehearsal_run(rehearsal, 1);
        run_natively(buffer_bytes(&code), &values);
        for (int i = 0; i < USED; i++) {
            const struct datum *value = &rehearsal->emulator.registers.gprs[used[i]];
            CHECK_THAT(value->bits == values[i] && !value->is_guess, "%s after\n%s", names[0][i],
                       buffer_text(&text));
        }
        rehearsal_close(rehearsal);
        start_free(&start);
        buffer_free(&text);
        buffer_free(&code);
    }
    free(rehearsal);
}

const struct test tests[] = {
    TEST(integers_come_out_as_on_the_cpu),
    {0},
};
