#include "reports/exegesis/benchmark.h"

#include <string.h>
#include <strings.h>

static const char *const mode_names[] = {"latency", "inverse_throughput", "uops"};

const char *benchmark_mode_name(enum benchmark_mode mode)
{
    return mode_names[mode];
}

enum benchmark_mode benchmark_mode_find(const char *name)
{
    enum benchmark_mode mode = 0;
    while (mode < BENCHMARK_MODES && strcasecmp(name, mode_names[mode]) != 0)
        mode++;
    return mode;
}

const struct benchmark_measurement *benchmark_find(const struct benchmark *benchmark,
                                                   const char *key)
{
    ARRAY_EACH(measurement, &benchmark->measurements)
        if (text_equal(measurement->key, key))
            return measurement;
    return NULL;
}

void benchmark_add(struct benchmark *benchmark, const char *key, double value, double per_snippet)
{
    struct benchmark_measurement *sum =
        (struct benchmark_measurement *)benchmark_find(benchmark, key);
    if (!sum) {
        sum = ARRAY_PUSH(&benchmark->measurements);
        *sum = (struct benchmark_measurement){text_duplicate(key)};
    }
    sum->value += value;
    sum->per_snippet += per_snippet;
}

bool benchmark_has_result(const struct benchmark *benchmark)
{
    return benchmark->error.size == 0 && benchmark->measurements.count > 0;
}

void benchmark_append_instructions(struct buffer *text, const struct benchmark *benchmark,
                                   bool only_opcodes)
{
    ARRAY_EACH(instruction, &benchmark->instructions) {
        buffer_append_text(text, instruction == benchmark->instructions.items ? "" : "; ");
        buffer_append(text, *instruction, strcspn(*instruction, only_opcodes ? " " : ""));
    }
}

void benchmark_free(struct benchmark *benchmark)
{
    struct buffer *buffers[] = {&benchmark->config, &benchmark->cpu,  &benchmark->triple,
                                &benchmark->error,  &benchmark->info, &benchmark->code};
    TABLE_EACH(buffer, buffers)
        buffer_free(*buffer);
    text_list_free(&benchmark->instructions);
    ARRAY_EACH(measurement, &benchmark->measurements)
        free(measurement->key);
    free(benchmark->measurements.items);
    free(benchmark->counters.items);
}

void benchmarks_free(benchmarks *list)
{
    ARRAY_EACH(benchmark, list)
        benchmark_free(benchmark);
    free(list->items);
    *list = (benchmarks){0};
}
