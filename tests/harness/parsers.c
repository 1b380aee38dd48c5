#include "tests/harness/parsers.h"

#include "planner/user/block_file.h"
#include "planner/user/hex.h"
#include "planner/user/x86/annotations.h"
#include "planner/user/x86/dialect.h"
#include "planner/user/x86/image.h"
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
    start_write_state(start, &(struct survey){.uses_memory = true}, &state);
    check_regions(state_regions(buffer_bytes(&state)));
    buffer_free(&state);
}

static size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

bool parse_source(struct bytes input)
{
    struct source source = {0};
    struct buffer assembly = {0};
    struct start start = {0};
    struct error error = {""};
    bool ok = source_read(&source, input, "input", &error) &&
              dialect_translate(&source, SYNTAX_AUTO, &assembly, &error) &&
              annotations_apply(&source, source.regions.items, &start, &error);
    if (ok) {
        PROMISE(count_lines(buffer_text(&assembly)) == source.lines.count);
        check_start(&start);
    } else {
        PROMISE(text_starts_with(error.message, "input"));
    }
    start_free(&start);
    buffer_free(&assembly);
    source_free(&source);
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
    struct image image = {0};
    struct buffer regions = {0};
    struct error error;
    bool ok = image_load(&image, input, &error);
    if (ok) {
        PROMISE(!image_find_symbol(&image, "\n") || memchr(input.data, '\n', input.size));
        image_append_regions(&image, &regions);
        check_regions(buffer_bytes(&regions));
    }
    buffer_free(&regions);
    image_free(&image);
    return ok;
}

bool parse_code(struct bytes input)
{
    user_snippets snippets = {0};
    struct error error;
    bool ok = user_snippets_add_bytes(&snippets, input, &(struct user_options){0}, &error);
    if (ok) {
        const struct user_snippet *snippet = &snippets.items[0];
        PROMISE(snippet->original.size == input.size);
        PROMISE(memcmp(snippet->original.data, input.data, input.size) == 0);
        PROMISE(snippet->code.unroll > 0 && snippet->body.size % snippet->copies == 0);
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
