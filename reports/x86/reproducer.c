#include "reports/x86/reproducer.h"

#include "isa/x86/listing.h"
#include "isa/x86/state.h"
#include "support/template.h"
#include "support/text.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum {
    CYCLES_IN_AN_ITERATION = 20000,
};

/* The registers that a job's code touches, a bit for each. */
struct register_use {
    uint32_t files[FILE_COUNT];
    bool reads_flags;
};

uint32_t reproducer_unroll(const struct job_code *code, double cycles_per_body)
{
    /* A rewind undoes a fixed number of copies. */
    if (code->rewind.size > 0 || !(cycles_per_body > 1))
        return code->unroll;
    return MIN(code->unroll, (uint32_t)ceil(CYCLES_IN_AN_ITERATION / cycles_per_body));
}

/* Index registers are not among a form's operands, so they are read from its text. */
static void note_index(struct register_use *use, const char *text)
{
    const char *address = strchr(text, '[');
    const char *vector = address ? strstr(address, "mm") : NULL;
    if (vector)
        use->files[FILE_VECTOR] |= 1U << strtoul(vector + 2, NULL, 10) % STATE_VECTOR_COUNT;
    for (unsigned i = 0; i < GPR_COUNT && address; i++)
        use->files[FILE_GPR] |= (strstr(address, gpr_name(i)) ? 1U : 0) << i;
}

static void note_registers(struct register_use *use, struct bytes code, const char *text)
{
    struct form form;
    if (!form_decode(&form, code))
        return;
    use->reads_flags |= form.flags_read != 0;
    for (size_t i = 0; i < form.operand_count; i++) {
        const struct operand *operand = &form.operands[i];
        if (operand->kind <= OPERAND_ADDRESS && operand->number < STATE_VECTOR_COUNT)
            use->files[operand->kind == OPERAND_REGISTER ? operand->file : FILE_GPR] |=
                1U << operand->number;
    }
    note_index(use, text);
}

/* Bytes, because an assembler may choose another encoding for the text, or not know it. */
static void append_code(struct buffer *lines, struct register_use *use, struct bytes code)
{
    struct buffer text = {0};
    for (size_t offset = 0; offset < code.size;) {
        struct bytes rest = {code.data + offset, code.size - offset};
        buffer_clear(&text);
        size_t length = listing_append_instruction(&text, rest, offset);
        note_registers(use, rest, buffer_text(&text));
        buffer_printf(lines, "    /* %-44s */ \".byte ", buffer_text(&text));
        for (size_t i = 0; i < length; i++)
            buffer_printf(lines, "%s0x%02x", i > 0 ? "," : "", rest.data[i]);
        buffer_append_text(lines, "\\n\"\n");
        offset += length;
    }
    buffer_free(&text);
}

static size_t period_of(const uint8_t *data, size_t size, size_t least)
{
    size_t period = least;
    while (period < size && (size % period != 0 || memcmp(data, data + period, size - period) != 0))
        period *= 2;
    return MIN(period, size);
}

/* Puts a value among the read-only data, as label 2. `size` is a multiple of 8. */
static void write_constant(FILE *output, const void *data, size_t size)
{
    size_t period = period_of(data, size, sizeof(uint64_t));
    fprintf(output, "    \".pushsection .rodata; 2: .rept %zu; .quad ", size / period);
    for (size_t i = 0; i < period; i += sizeof(uint64_t)) {
        unsigned long long word = 0;
        memcpy(&word, (const uint8_t *)data + i, sizeof word);
        fprintf(output, "%s%#llx", i > 0 ? "," : "", word);
    }
    fputs("; .endr; .popsection\\n\"\n", output);
}

/* Registers with one value are loaded by one line. */
static void write_vectors(FILE *output, const struct machine_state *state, uint32_t wanted)
{
    size_t size = MIN(MAX(state->vector_bits, 128), 512) / 8;
    const char *load = size == 64         ? "vmovups zmm"
                       : size == 32       ? "vmovups ymm"
                       : state->uses_evex ? "vmovups xmm"
                                          : "movups xmm";
    for (unsigned first = 0; first < STATE_VECTOR_COUNT; first++) {
        if (!(wanted >> first & 1))
            continue;
        write_constant(output, state->vectors[first], size);
        fputs("    \".irp n", output);
        for (unsigned i = first; i < STATE_VECTOR_COUNT; i++) {
            if (wanted >> i & 1 && memcmp(state->vectors[i], state->vectors[first], size) == 0) {
                fprintf(output, ",%u", i);
                wanted &= ~(1U << i);
            }
        }
        fprintf(output, "\\n %s\\\\n, [rip+2b]\\n.endr\\n\"\n", load);
    }
}

static void write_x87(FILE *output, const struct machine_state *state, uint32_t mmx)
{
    for (unsigned i = MIN(state->x87_depth, COUNT_OF(state->x87)); i-- > 0;) {
        if (mmx && !(mmx >> i & 1))
            continue;
        write_constant(output, state->x87[i], mmx ? sizeof(uint64_t) : sizeof state->x87[i]);
        if (mmx)
            fprintf(output, "    \"movq mm%u, [rip+2b]\\n\"\n", i);
        else
            fputs("    \"fld tbyte ptr [rip+2b]\\n\"\n", output);
    }
}

static void write_registers(FILE *output, const struct machine_state *state,
                            const struct register_use *use)
{
    struct machine_state usual;
    state_init(&usual);
    if (state->mxcsr != usual.mxcsr)
        fprintf(output, "    \"push %#x; ldmxcsr [rsp]\\n\"\n", state->mxcsr);
    if (state->x87_control != usual.x87_control)
        fprintf(output, "    \"push %#x; fldcw [rsp]\\n\"\n", state->x87_control);
    write_vectors(output, state, use->files[FILE_VECTOR]);
    write_x87(output, state, use->files[FILE_MMX]);
    for (unsigned i = 1; i < COUNT_OF(state->masks); i++)
        if (use->files[FILE_MASK] >> i & 1)
            fprintf(output, "    \"movabs rax, %#llx; kmovq k%u, rax\\n\"\n",
                    (unsigned long long)state->masks[i], i);
    if (use->reads_flags)
        fprintf(output, "    \"push %#x; popfq\\n\"\n", (unsigned)state->flags & FLAGS_ARITHMETIC);
    for (unsigned i = 0; i < GPR_COUNT; i++)
        if (use->files[FILE_GPR] >> i & 1)
            fprintf(output, "    \"movabs %s, %#llx\\n\"\n", gpr_name(i),
                    (unsigned long long)state->gprs[i]);
}

static void write_loop(FILE *output, const struct job_code *code)
{
    struct machine_state state;
    memcpy(&state, code->state.data, sizeof state);
    struct register_use use = {0};
    struct buffer lines = {0};
    bool counts_in_memory = code->loop_register < 0 || code->loop_register >= GPR_COUNT;
    const char *counter =
        counts_in_memory ? "qword ptr [rip+count]" : gpr_name((unsigned)code->loop_register);
    append_code(&lines, &use, code->setup);
    if (!counts_in_memory)
        buffer_printf(&lines, "    \"mov %s, [rip+count]\\n\"\n", counter);
    buffer_printf(&lines, "    \".p2align 6\\n1: .rept %u\\n\"\n", code->unroll);
    append_code(&lines, &use, code->body);
    buffer_append_text(&lines, "    \".endr\\n\"\n");
    append_code(&lines, &use, code->rewind);

    fputs("LOOP(measured,\n", output);
    /* Writing a segment register loses the C library's thread pointer. */
    if (state.fs_base)
        fprintf(output,
                "    \"rdfsbase rax; push rax; mov [rip+saved_stack], rsp\\n\"\n"
                "    \"movabs rax, %#llx; wrfsbase rax\\n\"\n",
                (unsigned long long)state.fs_base);
    write_registers(output, &state, &use);
    fprintf(output, "%s    \"dec %s; jnz 1b%s%s\\n\")\n", buffer_text(&lines), counter,
            state.vector_bits > 128 ? "; vzeroupper" : "",
            state.fs_base ? "; mov rsp, [rip+saved_stack]; pop rax; wrfsbase rax; "
                            "mov [rip+saved_stack], rsp"
                          : "");
    buffer_free(&lines);
}

static void write_memory(FILE *output, const struct job_code *code)
{
    struct bytes rest = {code->state.data + sizeof(struct machine_state),
                         code->state.size - sizeof(struct machine_state)};
    struct state_region region;
    struct bytes pattern;
    while (state_next_region(&rest, &region, &pattern)) {
        size_t period = period_of(pattern.data, pattern.size, 1);
        fprintf(output, "    fill((char *)%#llx, %llu, \"", (unsigned long long)region.address,
                (unsigned long long)region.size);
        for (size_t i = 0; i < period; i++)
            fprintf(output, "%s\\%o", i > 0 && i % 32 == 0 ? "\"\n         \"" : "",
                    pattern.data[i]);
        fprintf(output, "\", %zu);\n", period);
    }
}

/* A backslash, or its trigraph, would join the next line to a comment. */
static void write_heading(FILE *output, const char *text)
{
    for (bool starts_line = true; *text; starts_line = *text++ == '\n') {
        bool is_plain = (*text == '\n' || (unsigned char)*text >= ' ') && !strchr("\\?", *text);
        fprintf(output, "%s%c",
                !starts_line    ? ""
                : *text == '\n' ? "//"
                                : "// ",
                is_plain ? *text : ' ');
    }
}

static void fill_hole(void *context, const char *name, FILE *output)
{
    const struct reproducer *reproducer = context;
    if (text_equal(name, "heading"))
        write_heading(output, reproducer->heading);
    else if (text_equal(name, "results"))
        fputs(reproducer->results, output);
    else if (text_equal(name, "loop"))
        write_loop(output, &reproducer->code);
    else
        write_memory(output, &reproducer->code);
}

bool reproducer_write(FILE *output, const struct reproducer *reproducer)
{
    if (reproducer->code.state.size < sizeof(struct machine_state))
        return false;
    struct reproducer context = *reproducer;
    template_write(output, "reports/x86/reproducer.c.in", fill_hole, &context);
    return true;
}
