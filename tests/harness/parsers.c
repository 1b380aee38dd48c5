#include "tests/harness/parsers.h"

#include "planner/user/block_file.h"
#include "planner/user/hex.h"
#include "planner/user/x86/annotations.h"
#include "planner/user/x86/text/assembly.h"
#include "planner/user/x86/text/foreign.h"
#include "reports/exegesis/benchmark.h"

#include <math.h>
#include <string.h>

#define PROMISE(condition)                                                                         \
    ((condition) ? (void)0 : (fprintf(stderr, "broken: %s\n", #condition), abort()))

static void check_regions(struct bytes regions)
{
    struct state_region region;
    struct bytes pattern;
    while (state_next_region(&regions, &region, &pattern))
        PROMISE(region.size > 0);
    PROMISE(regions.size == 0);
}

static void check_start(const struct start *start)
{
    struct buffer state = {0};
    struct machine_state registers;
    start_write_registers(start, &(struct survey){0}, false, &registers);
    buffer_append(&state, &registers, sizeof registers);
    buffer_append(&state, start->regions.data, start->regions.size);
    check_regions(state_regions(buffer_bytes(&state)));
    buffer_free(&state);
}

bool parse_source(struct bytes input)
{
    struct assembly assembly = {0};
    struct assembly_request request = {input, "input", true};
    const struct source *source = &assembly.source;
    statements code = {0};
    struct start start = {0};
    struct error error = {""};
    bool ok = assembly_translate(&assembly, &request, &code, &error) &&
              annotations_apply(source, source->regions.items, &start, &error);
    if (ok) {
        ARRAY_EACH(statement, &code)
            PROMISE(statement->line <= source->lines.count && !strchr(statement->text, '\n'));
        check_start(&start);
    } else {
        PROMISE(text_starts_with(error.message, "input"));
    }
    struct buffer text = {0};
    buffer_append(&text, input.data, input.size);
    if (assembly.dialect == DIALECT_MACH_O || assembly.dialect == DIALECT_COFF)
        foreign_translate(buffer_text(&text), assembly.dialect, &code);
    buffer_free(&text);
    start_free(&start);
    statements_free(&code);
    assembly_free(&assembly);
    return ok;
}

bool parse_values(struct bytes input)
{
    struct buffer text = {0};
    struct buffer bytes = {0};
    struct start start = {0};
    struct error error;
    buffer_append(&text, input.data, input.size);
    bool is_hex = hex_read_bytes(buffer_text(&text), &bytes, &error);
    PROMISE(bytes.size <= input.size / 2);
    bool is_assignment = start_assign(&start, buffer_text(&text), &error);
    PROMISE(start.registers.count == is_assignment);
    check_start(&start);
    start_free(&start);
    buffer_free(&bytes);
    buffer_free(&text);
    return is_hex || is_assignment;
}

bool parse_blocks(struct bytes input)
{
    if (input.size == 0)
        return false;
    struct block_file file = {.stream = fmemopen((void *)input.data, input.size, "r")};
    struct block_row row = {0};
    bool has_block = false;
    for (size_t last_line = 0; block_file_next(&file, &row); last_line = row.line) {
        PROMISE(row.line > last_line);
        PROMISE(isnan(row.frequency) || row.frequency >= 0);
        PROMISE(!row.is_bad || row.error.message[0]);
        has_block |= !row.is_bad;
    }
    fclose(file.stream);
    block_file_free(&file, &row);
    return has_block;
}

bool parse_object(struct bytes input)
{
    if (input.size < 4 || memcmp(input.data, "\177ELF", 4) != 0)
        return false;
    bool is_accepted = false;
    for (int variant = 0; variant < 3; variant++) {
        struct user_options options = {.finds_loops = variant == 1};
        user_snippets snippets = {0};
        struct error error;
        if (variant == 2)
            text_list_add(&options.functions, "f");
        bool ok = user_snippets_add_assembly(&snippets, input, "input", true, &options, &error);
        for (size_t i = 0; ok && i < snippets.count; i++)
            check_regions(state_regions(snippets.items[i].code.state));
        is_accepted |= ok;
        user_snippets_free(&snippets);
        user_options_free(&options);
    }
    return is_accepted;
}

bool parse_code(struct bytes input)
{
    user_snippets snippets = {0};
    struct error error;
    bool ok = user_snippets_add_bytes(&snippets, input, &(struct user_options){0}, &error);
    if (ok) {
        const struct user_snippet *snippet = &snippets.items[0];
        PROMISE(snippet->shape == SNIPPET_LOOP ||
                (snippet->original.size == input.size &&
                 memcmp(snippet->original.data, input.data, input.size) == 0));
        PROMISE(snippet->code.unroll > 0 && snippet->copies > 0 && snippet->body.size > 0);
        PROMISE(snippet->code.loop_register != RSP);
        check_regions(state_regions(snippet->code.state));
    }
    user_snippets_free(&snippets);
    return ok;
}

static void check_rereading(const benchmarks *list)
{
    char *text = NULL;
    size_t size = 0;
    struct error error;
    benchmarks again = {0};
    FILE *stream = open_memstream(&text, &size);
    PROMISE(benchmarks_write(list, true, stream, &error));
    fclose(stream);
    PROMISE(benchmarks_parse(&again, (struct bytes){(uint8_t *)text, size}, "again", &error));
    PROMISE(again.count == list->count);
    for (size_t i = 0; i < list->count; i++) {
        const struct benchmark *before = &list->items[i];
        const struct benchmark *after = &again.items[i];
        PROMISE(before->mode == after->mode && before->code.size == after->code.size);
        PROMISE(before->instructions.count == after->instructions.count);
        ARRAY_EACH(measurement, &before->measurements)
            PROMISE(fabs(benchmark_find(after, measurement->key)->value - measurement->value) <
                    1e-4);
    }
    benchmarks_free(&again);
    free(text);
}

bool parse_benchmarks(struct bytes input)
{
    benchmarks list = {0};
    struct error error;
    bool ok = benchmarks_parse(&list, input, "input", &error);
    if (ok)
        check_rereading(&list);
    else
        PROMISE(text_starts_with(error.message, "input"));
    benchmarks_free(&list);
    return ok;
}
