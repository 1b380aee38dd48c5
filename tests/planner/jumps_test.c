/* No planned jump reaches the last byte of a 32-byte block. */
#include "isa/x86/catalogue.h"
#include "isa/x86/jump_padding.h"
#include "planner/x86/mix.h"
#include "planner/x86/throughput.h"
#include "tests/harness/test.h"

static struct target target;
static struct snippet snippet;

/* Returns how many jumps there are. */
static unsigned check_layout(const struct job_code *code, const char *name)
{
    unsigned jumps = 0;
    size_t fused = 0;
    CHECK_INTEGER(code->unroll, 1);
    for (size_t at = 0, size = 0; at < code->body.size; at += size) {
        struct form form;
        size = form_decode(&form, (struct bytes){code->body.data + at, code->body.size - at});
        REQUIRE(size > 0);
        uint64_t end = snippet.state.code_address + at + size;
        uint64_t start = end - size - (form.branch == BRANCH_CONDITIONAL ? fused : 0);
        jumps += form.branch != BRANCH_NONE;
        if (form.branch != BRANCH_NONE &&
            !CHECK_THAT(start / 32 == end / 32, "%s: %s at byte %zu", name, form.name, at))
            break;
        fused = text_equal(form.mnemonic, "cmp") ? size : 0;
    }
    return jumps;
}

static void throughput_jobs_keep_their_jumps_off_boundaries(void)
{
    unsigned jumps = 0;
    target_open(&target, "*");
    for (size_t i = 0; i < catalogue_size; i++) {
        struct subject subject;
        struct buffer reason = {0};
        struct job_code code;
        if (!text_matches(catalogue_entries[i].name, "j*") &&
            !text_matches(catalogue_entries[i].name, "loop*") &&
            !text_matches(catalogue_entries[i].name, "call*") &&
            !text_matches(catalogue_entries[i].name, "ret*"))
            continue;
        subject_init(&subject, &target, catalogue_entries[i].name);
        bool is_skipped = target_skips(&target, &subject.form, &reason);
        buffer_free(&reason);
        for (enum throughput_variant variant = 0; !is_skipped && variant < VARIANT_COUNT;
             variant++) {
            snippet_begin(&snippet, &target);
            if (throughput_build(&snippet, &subject, NULL, variant, &code, NULL))
                jumps += check_layout(&code, subject.form.name);
        }
    }
    CHECK(jumps > 10000);
    snippet_free(&snippet);
    target_close(&target);
}

static void so_do_port_experiments_and_they_count_the_padding(void)
{
    static const char *const names[] = {"jz rel32", "jz rel8", "jmp rel32", "jnz rel8 [taken]"};
    target_open(&target, "*");
    TABLE_EACH(name, names) {
        struct subject branch;
        subject_init(&branch, &target, *name);
        for (unsigned fillers = 0; fillers < 24; fillers++) {
            const struct mix_part parts[] = {{.subject = &branch, .copies = 1},
                                             {.copies = fillers, .filler = FILLER_NO_OP}};
            struct job_code code;
            double helpers = 0;
            snippet_begin(&snippet, &target);
            REQUIRE(mix_build(&snippet, parts, COUNT_OF(parts), &code, &helpers));
            CHECK_INTEGER(check_layout(&code, *name), snippet.copies);
            size_t instructions = 0;
            struct form form;
            for (size_t at = 0; at < code.body.size; instructions++)
                at += form_decode(&form, (struct bytes){code.body.data + at, code.body.size - at});
            CHECK_INTEGER(code.body_instructions, instructions);
            CHECK_NEAR(instructions, (1 + fillers + helpers) * snippet.copies, 1e-6);
        }
    }
    snippet_free(&snippet);
    target_close(&target);
}

static void padding_is_one_nop_of_any_length(void)
{
    for (size_t size = 1; size <= LONGEST_NOP; size++) {
        uint8_t code[2 * LONGEST_NOP] = {0};
        struct form form;
        jump_padding_write(code, size);
        CHECK_INTEGER(form_decode(&form, (struct bytes){code, sizeof code}), size);
        CHECK_TEXT(form.mnemonic, "nop");
    }
}

const struct test tests[] = {TEST(throughput_jobs_keep_their_jumps_off_boundaries),
                             TEST(so_do_port_experiments_and_they_count_the_padding),
                             TEST(padding_is_one_nop_of_any_length),
                             {0}};
