#include "planner/x86/mix.h"

#include "planner/x86/branches.h"
#include "planner/x86/x87.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    LOOP_INSTRUCTIONS = 384,
    POINTER_MOVES_PER_LOOP = 96,
    MOST_ROUNDS = 48,
};

struct mix {
    struct snippet *snippet;
    const struct mix_part *parts;
    size_t count;
    struct stream streams[MIX_MAX_PARTS];
    unsigned round_size;
    unsigned short random[3];
    bool breaks_flags_before, breaks_flags_after; /* the first part */
};

const char *mix_obstacle(const struct subject *subject)
{
    const struct form *form = &subject->form;
    if (form->branch != BRANCH_NONE &&
        (form->branch == BRANCH_CALL || form->operands[0].kind != OPERAND_RELATIVE))
        return "it cannot repeat without a table of targets or a return, which use ports too";
    if (subject_rule(subject, "follow"))
        return "it cannot run without another instruction";
    if (form_uses_file(form, FILE_X87) && !x87_runs_alone(subject))
        return "it cannot repeat without pushes and pops, which use ports too";
    return NULL;
}

bool mix_is_independent(const struct subject *subject)
{
    const struct form *form = &subject->form;
    for (size_t i = 0; i < form->operand_count; i++)
        if (form->operands[i].field == FIELD_FIXED && form->operands[i].kind <= OPERAND_MEMORY)
            return false;
    return !form->flags_read && form->branch == BRANCH_NONE && !form_uses_file(form, FILE_MMX) &&
           !form_uses_file(form, FILE_X87) && !form_uses_file(form, FILE_TILE) &&
           !subject_rule(subject, "misses");
}

bool mix_can_meet(const struct form *left, const struct form *right)
{
    return left->vector_bits == 0 || right->vector_bits == 0 ||
           (left->opcode.scheme == SCHEME_LEGACY) == (right->opcode.scheme == SCHEME_LEGACY);
}

static bool is_stream(const struct mix_part *part)
{
    return part->subject && part->copies > 0;
}

static void open_streams(struct mix *mix)
{
    for (const struct mix_part *part = mix->parts; part < mix->parts + mix->count; part++) {
        mix->round_size += part->copies;
        if (is_stream(part))
            snippet_admit(mix->snippet, part->subject);
    }
    for (size_t i = 0; i < mix->count; i++) {
        const struct mix_part *part = &mix->parts[i];
        if (is_stream(part))
            stream_open(&mix->streams[i], mix->snippet, part->subject,
                        (struct stream_options){
                            .breaking = part->breaking,
                            .repeats_register = part->repeats_register,
                            .max_registers = part->rotation,
                            .max_addresses = part->addresses ? part->addresses : 2 * part->rotation,
                            .neighbours = mix->streams,
                            .neighbour_count = part->shares_sources ? i : 0});
        else if (!part->subject)
            filler_prepare(mix->snippet, part->filler);
        if (is_stream(part) && part->subject->form.branch != BRANCH_NONE)
            mix->streams[i].binding.instruction.immediate = 0;
        mix->streams[i].binding.prefers_upper_vectors = part->breaking != BREAK_ALL;
    }
}

static void separate_flags(struct mix *mix)
{
    if (!is_stream(&mix->parts[0]) || mix->parts[0].copies != 1 || mix->round_size < 4)
        return;
    const struct form *first = &mix->parts[0].subject->form;
    for (const struct mix_part *part = mix->parts + 1; part < mix->parts + mix->count; part++) {
        mix->breaks_flags_before |=
            is_stream(part) && first->flags_read && part->subject->form.flags_written;
        mix->breaks_flags_after |=
            is_stream(part) && first->flags_written && part->subject->form.flags_read;
    }
    if (mix->breaks_flags_before || mix->breaks_flags_after)
        snippet_constant(mix->snippet, gpr_place(0), &(struct pattern){0});
}

/* The loop's own count changes the flags, so such a body is the whole loop and sets them first. */
static void prepare_branches(struct mix *mix)
{
    for (const struct mix_part *part = mix->parts; part < mix->parts + mix->count; part++) {
        if (is_stream(part) && part->subject->form.branch != BRANCH_NONE && !mix->snippet->unroll) {
            branches_set_condition(mix->snippet, &part->subject->form);
            mix->snippet->unroll = 1;
        }
    }
}

static void emit_copy(struct mix *mix, size_t index)
{
    struct stream *stream = &mix->streams[index];
    if (!mix->parts[index].subject) {
        filler_emit(mix->snippet, mix->parts[index].filler);
    } else {
        if (index == 0 && mix->breaks_flags_before)
            binding_break_flags(&stream->binding);
        if (form_uses_file(stream->binding.form, FILE_X87))
            x87_emit_alone(&stream->binding);
        else if (stream->binding.form->branch != BRANCH_NONE)
            branches_emit(stream);
        else
            stream_emit(stream);
        if (index == 0 && mix->breaks_flags_after)
            binding_break_flags(&stream->binding);
    }
}

/* The next copy is always that of the part which is furthest behind its share. */
static void emit_round(struct mix *mix)
{
    unsigned done[MIX_MAX_PARTS] = {0};
    for (unsigned step = 0; step < mix->round_size; step++) {
        size_t next = mix->count;
        for (size_t i = 0; i < mix->count; i++)
            if (done[i] < mix->parts[i].copies &&
                (next == mix->count ||
                 done[i] * mix->parts[next].copies < done[next] * mix->parts[i].copies))
                next = i;
        emit_copy(mix, next);
        done[next]++;
    }
}

/* The same order in every round can lock a scheduler into a rhythm that wastes a port. */
static void emit_shuffled_round(struct mix *mix)
{
    size_t order[MIX_MAX_PARTS] = {0};
    for (size_t i = 0; i < mix->count; i++) {
        size_t place = (size_t)nrand48(mix->random) % (i + 1);
        order[i] = order[place];
        order[place] = i;
    }
    for (size_t i = 0; i < mix->count; i++)
        for (unsigned copy = 0; copy < mix->parts[order[i]].copies; copy++)
            emit_copy(mix, order[i]);
}

/* A part that goes through all its registers in each round loses little by stopping anywhere. */
static bool has_come_round(const struct mix *mix)
{
    for (size_t i = 0; i < mix->count; i++) {
        const struct stream *stream = &mix->streams[i];
        if (is_stream(&mix->parts[i]) && mix->parts[i].copies < 2 * stream->period &&
            stream->emitted % stream->period != 0)
            return false;
    }
    return true;
}

bool mix_build(struct snippet *snippet, const struct mix_part *parts, size_t count,
               struct job_code *code, double *helpers)
{
    struct mix mix = {.snippet = snippet, .parts = parts, .count = count};
    open_streams(&mix);
    separate_flags(&mix);
    prepare_branches(&mix);
    bool moves_pointers = false;
    for (size_t i = 0; i < count; i++) {
        if (is_stream(&parts[i]))
            stream_fill_pools(&mix.streams[i]);
        moves_pointers |= mix.streams[i].moves_pointers;
        if (parts[i].needs_whole_rotation && mix.streams[i].rotation > 0 &&
            mix.streams[i].rotation < parts[i].rotation)
            snippet->problem = "there are too few registers for it";
    }
    stream_zero_spare_masks(snippet);
    unsigned length = moves_pointers
                          ? MIN(LOOP_INSTRUCTIONS, POINTER_MOVES_PER_LOOP * mix.round_size)
                          : LOOP_INSTRUCTIONS;
    unsigned rounds = 0;
    for (; rounds == 0 || (!has_come_round(&mix) && rounds < MOST_ROUNDS) ||
           (snippet->unroll == 1 && snippet->body.instructions < length);
         rounds++)
        (parts[0].is_shuffled ? emit_shuffled_round : emit_round)(&mix);
    snippet->copies = rounds;
    *helpers = (double)snippet->body.instructions / rounds - mix.round_size;
    *code = snippet_finish(snippet, length);
    return !snippet->problem;
}
