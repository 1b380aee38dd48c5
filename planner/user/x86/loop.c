#include "planner/user/x86/loop.h"

#include "planner/user/limits.h"
#include "planner/user/x86/addresses.h"

#include <string.h>
#include <sys/param.h>

enum {
    LOOP_INSTRUCTIONS = 384, /* hides the loop's own cost, and fits every uop cache */
    CALLS_IN_LOOP = 16,
    WIDEST_ACCESS = 64,
};

/* A piece, with what its copies need. */
struct template
{
    struct piece piece;
    struct buffer code;
    reference_sites fixed; /* each target is an address, the same for every copy */
    bool closes_loop, leaves;
};

static struct bytes bytes_of(const struct image *image, const struct piece *piece)
{
    return image_bytes(image, piece->address, piece->size);
}

bool loop_is_function(const struct image *image, const struct piece *piece, bool is_declared)
{
    struct survey survey = {0};
    reference_sites sites = {0};
    survey_add(&survey, bytes_of(image, piece), &sites);
    bool goes_on = false;
    ARRAY_EACH(site, &sites)
        goes_on |= site->target == (int64_t)piece->size;
    free(sites.items);
    return piece->kind != CODE_REGION && survey.returns && !goes_on &&
           (survey.ends_in_return || survey.ends_in_jump || is_declared);
}

/* Returns the address that a memory operand must keep, or 0 if it moves with the code. */
static uint64_t place_operand(const struct loop_request *request, const struct piece *piece,
                              const struct reference_site *site)
{
    uint64_t offset = (uint64_t)site->target;
    uint64_t address = piece->address + offset;
    bool is_pinned = request->start->code_address != 0;
    bool is_stray = piece->kind == CODE_BYTES && site->kind == REFERENCE_MEMORY && !is_pinned;
    if (offset <= piece->size && !is_stray)
        return 0;
    bool has_symbols = piece->kind == CODE_REGION ||
                       (piece->kind == CODE_ASSEMBLY && request->image->has_references);
    if (has_symbols && image_holds(request->image, address))
        return address;
    if (is_pinned)
        return request->start->code_address + offset;
    /* In its own program the operand was aligned, and some instructions depend on that. */
    size_t alignment = site->kind == REFERENCE_MEMORY && powerof2(site->access_size)
                           ? MAX(MIN(site->access_size, WIDEST_ACCESS), 1)
                           : WIDEST_ACCESS;
    return STRAYS_ADDRESS + offset % AREA_SIZE / alignment * alignment;
}

/* A branch that closes the user's own loop, or that leaves the snippet, is made to go to the next
 * instruction. It still runs, and so does every instruction, once for each copy. */
static uint64_t place_branch(struct template *template, const struct reference_site *site,
                             bool is_body)
{
    const struct piece *piece = &template->piece;
    bool is_inside = (uint64_t)site->target <= piece->size;
    /* A loop that has no way out is a hang, and must be seen to be one. */
    bool may_change = site->kind == REFERENCE_CONDITIONAL ||
                      (site->kind == REFERENCE_JUMP && piece->kind == CODE_REGION &&
                       (!is_inside || template->leaves));
    bool closes_loop = is_body && site->target == 0 && site->end == piece->size;
    if (may_change && (closes_loop || !is_inside)) {
        memset(template->code.data + site->field, 0, site->field_size);
        template->closes_loop |= closes_loop;
        template->leaves |= !is_inside;
        return 0;
    }
    return is_inside || site->field_size != sizeof(int32_t)
               ? 0
               : piece->address + (uint64_t)site->target;
}

static void prepare(struct template *template, const struct loop_request *request,
                    const struct piece *piece, struct survey *survey)
{
    struct bytes code = bytes_of(request->image, piece);
    template->piece = *piece;
    buffer_append(&template->code, code.data, code.size);
    reference_sites sites = {0};
    survey_add(survey, code, &sites);
    ARRAY_EACH(site, &sites) {
        bool is_operand = site->kind == REFERENCE_MEMORY || site->kind == REFERENCE_ADDRESS;
        site->target =
            (int64_t)(is_operand ? place_operand(request, piece, site)
                                 : place_branch(template, site, piece == &request->body));
        if (site->target != 0)
            *ARRAY_PUSH(&template->fixed) = *site;
    }
    free(sites.items);
}

/* `address` is that of the first byte of `code`. */
static bool append_copy(struct buffer *code, uint64_t address, const struct template *template)
{
    size_t start = code->size;
    buffer_append(code, template->code.data, template->code.size);
    ARRAY_EACH(site, &template->fixed) {
        int64_t distance = (int64_t)((uint64_t)site->target - (address + start + site->end));
        if (distance < INT32_MIN || distance > INT32_MAX)
            return false;
        memcpy(code->data + start + site->field, &distance, sizeof(int32_t));
    }
    return true;
}

static void template_free(struct template *template)
{
    buffer_free(&template->code);
    free(template->fixed.items);
}

static void prepare_call(struct template *template, const struct loop_request *request,
                         struct survey *survey)
{
    const struct piece *piece = &request->body;
    struct template function = {0};
    struct buffer relocated = {0};
    prepare(&function, request, piece, survey);
    if (piece->kind == CODE_BYTES && append_copy(&relocated, piece->address, &function))
        image_write(request->image, piece->address, buffer_bytes(&relocated));
    buffer_free(&relocated);
    template_free(&function);

    const uint8_t call[] = {0xe8, 0, 0, 0, 0};
    buffer_append(&template->code, call, sizeof call);
    *ARRAY_PUSH(&template->fixed) =
        (struct reference_site){.field = 1, .end = sizeof call, .target = (int64_t)piece->address};
    survey->is_opaque = true;
}

static int32_t choose_loop_register(const struct start *start, const struct survey *survey)
{
    uint32_t unused = ~(survey->gprs | 1U << RSP) & ((1U << GPR_COUNT) - 1);
    if (unused == 0 || survey->is_opaque)
        return LOOP_IN_MEMORY;
    uint32_t choices = unused & start->loop_registers ? start->loop_registers : unused;
    return 31 - __builtin_clz(choices);
}

static bool lay_out(const struct loop_request *request, const struct template *body,
                    const struct template *setup, uint32_t instructions,
                    struct user_snippet *snippet)
{
    uint32_t copies = request->loop_instructions ? howmany(request->loop_instructions, instructions)
                      : request->is_function     ? CALLS_IN_LOOP
                                                 : MAX(LOOP_INSTRUCTIONS / instructions, 1);
    copies = MIN(copies, (uint32_t)(USER_MAX_LOOP / body->code.size));
    /* The collector makes the copies, unless each needs its own displacements or their number was
     * asked for: it makes fewer of slow code. */
    snippet->copies = body->fixed.count > 0 || request->loop_instructions ? copies : 1;
    snippet->code.unroll = copies / snippet->copies;
    uint64_t address =
        request->start->code_address ? request->start->code_address : STATE_CODE_ADDRESS;
    bool ok =
        append_copy(&snippet->setup, address - STATE_UNTIMED_SETUP_GAP - setup->code.size, setup);
    for (uint32_t i = 0; ok && i < snippet->copies; i++)
        ok = append_copy(&snippet->body, address, body);
    return ok;
}

static const char *note_for(const struct loop_request *request, const struct template *body)
{
    return request->is_function ? "measured as a function, with its call and return"
           : body->closes_loop  ? "one pass of the loop: its last branch goes on to the next pass"
           : body->leaves       ? "branches that leave the snippet go to the next instruction"
                                : NULL;
}

static bool check_size(const struct loop_request *request, struct error *error)
{
    if (request->body.size == 0)
        return error_set(error, "there are no instructions to measure");
    return MAX(request->body.size, request->setup.size) <= USER_MAX_CODE ||
           error_set(error, "the code is larger than the limit of %d MiB", USER_MAX_CODE >> 20);
}

static void write_state(const struct loop_request *request, struct survey *survey,
                        struct user_snippet *snippet)
{
    /* What it calls needs fitting values too. */
    ARRAY_EACH(section, &request->image->sections)
        if (survey->is_opaque && section->is_code)
            survey_add(survey, image_bytes(request->image, section->address, section->size), NULL);
    start_write_state(request->start, survey, &snippet->state);
    if (request->is_function || request->image->has_references || request->body.kind == CODE_REGION)
        image_append_regions(request->image, &snippet->state);
}

bool loop_build(const struct loop_request *request, struct user_snippet *snippet,
                struct error *error)
{
    if (!check_size(request, error))
        return false;
    struct bytes original = bytes_of(request->image, &request->body);
    buffer_append(&snippet->original, original.data, original.size);
    struct template body = {0};
    struct template setup = {0};
    struct survey survey = {0};
    if (request->is_function)
        prepare_call(&body, request, &survey);
    else
        prepare(&body, request, &request->body, &survey);
    const struct survey own = survey;
    prepare(&setup, request, &request->setup, &survey);
    write_state(request, &survey, snippet);
    bool ok = (request->body.kind != CODE_BYTES || !own.is_cut_short ||
               error_set(error, "the bytes end in the middle of an instruction")) &&
              (lay_out(request, &body, &setup, MAX(own.instructions, 1), snippet) ||
               error_set(error, "its data is more than 2 GiB from its SNIPPET-ADDRESS"));

    snippet->instructions = own.instructions;
    if (note_for(request, &body))
        user_snippet_add_note(snippet, "%s", note_for(request, &body));
    struct job_code *code = &snippet->code;
    code->state = buffer_bytes(&snippet->state);
    code->setup = buffer_bytes(&snippet->setup);
    code->body = buffer_bytes(&snippet->body);
    code->loop_register = choose_loop_register(request->start, &survey);
    bool is_straight = !own.branches && !own.is_opaque && !own.counts_in_rcx;
    code->body_instructions = is_straight ? own.instructions * snippet->copies : 0;
    code->traits =
        JOB_MISSES_CACHES | JOB_MISSES_BRANCHES | (code->setup.size > 0 ? JOB_UNTIMED_SETUP : 0);
    template_free(&body);
    template_free(&setup);
    return ok;
}
