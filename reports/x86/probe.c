#include "reports/x86/probe.h"

#include "isa/x86/encode.h"

#include <math.h>
#include <string.h>

enum {
    PRODUCER,
    SUBJECT,
    FIRST_CONSUMER,
};

/* A form's stored instance leaves r12 to r15, xmm15, mm7 and k7 alone. Each producer loads, to be
 * slower than any ReadAdvance. No consumer has a ReadAdvance, is eliminated, or writes flags. */

static bool append_producer(struct buffer *text, const struct operand *operand)
{
    if (operand->kind != OPERAND_REGISTER)
        return false;
    if (operand->file == FILE_GPR)
        buffer_printf(text, "cvttsd2si (%%r15), %%%s", gpr_name(operand->number));
    else if (operand->file == FILE_VECTOR)
        buffer_printf(text, "sqrtpd (%%r15), %%xmm%u", operand->number);
    else if (operand->file == FILE_MMX)
        buffer_printf(text, "cvtpd2pi (%%r15), %%mm%u", operand->number);
    else if (operand->file == FILE_MASK)
        buffer_printf(text, "vcmpeqpd (%%r15), %%zmm15, %%k%u", operand->number);
    return text->size > 0;
}

/* A model may have put the ReadAdvance of a vector load on the base, and only microcode is surely
 * slower than that. */
static void append_base_producer(struct buffer *text, const struct form *form,
                                 const struct operand *address)
{
    bool is_vector = form->vector_bits > 0 || address->element != ELEMENT_INTEGER;
    buffer_printf(text, is_vector ? "rdpid %%%s" : "cvttsd2si (%%r15), %%%s",
                  gpr_name(address->number % GPR_COUNT));
}

/* The index is what follows the base in "8(%rsi,%rdi,4)". */
static bool append_index_producer(struct buffer *text, const char *instruction)
{
    const char *address = strchr(instruction, '(');
    const char *index = address ? strstr(address, ",%") : NULL;
    if (!index)
        return false;
    index += strlen(",%");
    int length = (int)strcspn(index, ",)");
    if (*index == 'r' || *index == 'e')
        buffer_printf(text, "cvttsd2si (%%r15), %%%.*s", length, index);
    else
        buffer_printf(text, "sqrtpd (%%r15), %%x%.*s", length - 1, index + 1);
    return true;
}

/* As `mulx` reads the rdx that its example writes. */
static bool is_read_as_another(const struct form *form, const struct operand *written)
{
    for (const struct operand *other = form->operands; other < form->operands + form->operand_count;
         other++)
        if (written->kind == OPERAND_REGISTER && !written->reads &&
            other->kind == OPERAND_REGISTER && other->reads && other->file == written->file &&
            other->number == written->number)
            return true;
    return false;
}

bool probe_begin(struct buffer *text, const struct form *form, const char *instruction,
                 struct probe_end source)
{
    bool has_producer = true;
    if (source.operand >= form->operand_count ||
        (source.operand >= 0 && is_read_as_another(form, &form->operands[source.operand])))
        return false;
    if (source.operand < 0)
        buffer_append_text(text, "ptest (%r15), %xmm15");
    else if (strstr(source.name, ".index"))
        has_producer = append_index_producer(text, instruction);
    else if (strstr(source.name, ".base"))
        append_base_producer(text, form, &form->operands[source.operand]);
    else
        has_producer = append_producer(text, &form->operands[source.operand]);
    if (has_producer)
        buffer_printf(text, "\n%s", instruction);
    return has_producer;
}

/* A wider read would also wait for whatever wrote the rest of the register. */
static void append_gpr_consumer(struct buffer *text, const struct operand *operand)
{
    const char *name = gpr_name(operand->number);
    if (operand->register_bits >= 32)
        buffer_printf(text, "\nleal 1(%%%s), %%r14d", name);
    else if (operand->number >= R8)
        buffer_printf(text, "\nmovsbl %%%sb, %%r14d", name);
    else if (operand->register_bits == 16)
        buffer_printf(text, "\nmovswl %%%s, %%r14d", name + 1);
    else if (operand->is_high_byte)
        buffer_printf(text, "\nmovsbl %%%ch, %%ebp", name[1]);
    else
        buffer_printf(text, "\nmovsbl %%%.*sl, %%r14d", name[2] == 'x' ? 1 : 2, name + 1);
}

size_t probe_add_consumer(struct buffer *text, const struct form *form,
                          struct probe_end destination)
{
    size_t size = text->size;
    size_t position = 1;
    for (size_t i = 0; i < size; i++)
        position += text->data[i] == '\n';
    if (destination.operand < 0) {
        buffer_append_text(text, strchr(destination.name, '.') ? "\nsetb %r12b" : "\nsete %r13b");
        return position;
    }
    if (destination.operand >= form->operand_count)
        return 0;
    const struct operand *operand = &form->operands[destination.operand];
    if (operand->kind != OPERAND_REGISTER)
        return 0;
    if (operand->file == FILE_GPR)
        append_gpr_consumer(text, operand);
    else if (operand->file == FILE_VECTOR)
        buffer_printf(text, "\npshufd $0, %%xmm%u, %%xmm15", operand->number);
    else if (operand->file == FILE_MMX)
        buffer_printf(text, "\npshufw $0, %%mm%u, %%mm7", operand->number);
    else if (operand->file == FILE_MASK)
        buffer_printf(text, "\nknotw %%k%u, %%k7", operand->number);
    return text->size > size ? position : 0;
}

double probe_latency(const struct mca_snippet *probe, size_t consumer)
{
    if (consumer < FIRST_CONSUMER || consumer >= probe->timings.count)
        return NAN;
    const struct mca_timing *producer = &probe->timings.items[PRODUCER];
    const struct mca_timing *subject = &probe->timings.items[SUBJECT];
    bool is_eliminated = subject->executed == subject->dispatched;
    bool waits = subject->ready > producer->issued + 1 && subject->ready > subject->dispatched;
    /* Time spent waiting for a port that the producer holds is no part of the latency. */
    int latency = probe->timings.items[consumer].ready - producer->executed -
                  (subject->issued - subject->ready);
    return (is_eliminated || waits) && latency >= 0 ? (double)latency : NAN;
}

bool probe_waits_for_source(const struct mca_snippet *probe)
{
    return !probe->problem && probe->timings.count > SUBJECT &&
           probe->timings.items[SUBJECT].ready >= probe->timings.items[PRODUCER].executed;
}

int probe_file(const struct form *form, struct probe_end end)
{
    if (form->vector_index_bits && strstr(end.name, ".index"))
        return 1 + FILE_VECTOR;
    if (end.operand < 0 || end.operand >= form->operand_count ||
        form->operands[end.operand].kind != OPERAND_REGISTER)
        return 0;
    /* Masks are measured against the vectors. */
    enum register_file file = form->operands[end.operand].file;
    return file == FILE_GPR ? 0 : 1 + (int)(file == FILE_MASK ? FILE_VECTOR : file);
}

bool probe_encode_alike(struct buffer *code, const struct form *form, const int *operands,
                        size_t count)
{
    struct instruction instruction = instruction_example(form);
    for (size_t i = 0; i < count; i++) {
        if (operands[i] < 0 || operands[i] >= form->operand_count ||
            !operand_is_encoded_register(&form->operands[operands[i]]))
            return false;
        instruction.registers[operands[i]] = instruction.registers[operands[0]];
    }
    instruction_encode(&instruction, code);
    return true;
}

const char *probe_ignored_prefix(const struct form *form)
{
    if (form->is_locked)
        return "LLVM's models ignore locking";
    return form->is_repeated ? "LLVM's models ignore the rep prefix" : NULL;
}

bool probe_is_typical(const char *instruction)
{
    return text_matches(instruction, "*%?mm*");
}

bool probe_may_crash(const char *instruction)
{
    return text_matches(instruction, "pushq %?s") || text_matches(instruction, "popq %?s");
}
