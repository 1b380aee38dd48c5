#include "planner/user/snippet.h"
#include "planner/user/x86/start.h"

/* The two would give it different values. */
static bool check_apart(const struct user_options *options, struct error *error)
{
    struct start start = {0};
    ARRAY_EACH(assignment, &options->registers)
        start_assign(&start, *assignment, error);
    ARRAY_EACH(buffer, &options->buffers)
        start_add_buffer(&start, *buffer, error);
    bool ok = true;
    ARRAY_EACH(value, &start.registers)
        ok &= value->target.file != FILE_GPR || start.buffers[value->target.number].size == 0;
    start_free(&start);
    return ok ||
           error_set(error, "names a register that both --reg and --buffer set; leave one out");
}

bool user_options_add_register(struct user_options *options, const char *assignment,
                               struct error *error)
{
    struct start start = {0};
    bool ok = start_assign(&start, assignment, error);
    start_free(&start);
    text_list_add(&options->registers, assignment);
    return ok && check_apart(options, error);
}

bool user_options_add_buffer(struct user_options *options, const char *request, struct error *error)
{
    struct start start = {0};
    bool ok = start_add_buffer(&start, request, error);
    start_free(&start);
    text_list_add(&options->buffers, request);
    return ok && check_apart(options, error);
}

bool user_options_check(const struct user_options *options, struct error *error)
{
    const uint8_t nop = 0x90;
    user_snippets snippets = {0};
    bool ok = user_snippets_add_bytes(&snippets, (struct bytes){&nop, 1}, options, error);
    user_snippets_free(&snippets);
    return ok;
}

void user_options_free(struct user_options *options)
{
    buffer_free(&options->setup);
    text_list_free(&options->registers);
    text_list_free(&options->buffers);
    text_list_free(&options->functions);
}
