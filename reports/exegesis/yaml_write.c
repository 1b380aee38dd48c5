#include "reports/exegesis/benchmark.h"
#include "support/utf8.h"

#include <ctype.h>
#include <yaml.h>

struct writer {
    yaml_emitter_t emitter;
    yaml_event_t event;
    bool ok;
};

/* `is_made` is what the function that filled in the writer's event returned. */
static void emit(struct writer *writer, int is_made)
{
    if (is_made && !writer->ok)
        yaml_event_delete(&writer->event);
    writer->ok = is_made && writer->ok && yaml_emitter_emit(&writer->emitter, &writer->event);
}

static void put_styled(struct writer *writer, const char *text, yaml_scalar_style_t style)
{
    emit(writer, yaml_scalar_event_initialize(&writer->event, NULL, NULL, (yaml_char_t *)text, -1,
                                              true, true, style));
}

static void put_word(struct writer *writer, const char *text)
{
    put_styled(writer, text, YAML_PLAIN_SCALAR_STYLE);
}

static void put_pair(struct writer *writer, const char *name, const char *word)
{
    put_word(writer, name);
    put_word(writer, word);
}

/* Such text can be a file's name, which need not be UTF-8 as YAML must. */
static void put_quoted(struct writer *writer, const char *name, const struct buffer *text)
{
    struct buffer printable = {0};
    for (const char *at = buffer_text(text); *at;) {
        wchar_t character = 0;
        size_t size = utf8_read(at, &character);
        bool is_kept = character >= ' ' && character != '\177' && character != UTF8_REPLACEMENT;
        buffer_append(&printable, is_kept ? at : "?", is_kept ? size : 1);
        at += size;
    }
    put_word(writer, name);
    put_styled(writer, buffer_text(&printable), YAML_SINGLE_QUOTED_SCALAR_STYLE);
    buffer_free(&printable);
}

static void put_number(struct writer *writer, const char *name, double number, int decimals)
{
    char text[40];
    snprintf(text, sizeof text, "%.*f", decimals, number);
    put_pair(writer, name, text);
}

static void begin_map(struct writer *writer, yaml_mapping_style_t style)
{
    emit(writer, yaml_mapping_start_event_initialize(&writer->event, NULL, NULL, true, style));
}

static void end_map(struct writer *writer)
{
    emit(writer, yaml_mapping_end_event_initialize(&writer->event));
}

static void begin_list(struct writer *writer, const char *name)
{
    put_word(writer, name);
    emit(writer, yaml_sequence_start_event_initialize(&writer->event, NULL, NULL, true,
                                                      YAML_BLOCK_SEQUENCE_STYLE));
}

static void end_list(struct writer *writer)
{
    emit(writer, yaml_sequence_end_event_initialize(&writer->event));
}

static void put_key(struct writer *writer, const struct benchmark *benchmark)
{
    put_word(writer, "key");
    begin_map(writer, YAML_BLOCK_MAPPING_STYLE);
    begin_list(writer, "instructions");
    ARRAY_EACH(instruction, &benchmark->instructions)
        put_styled(writer, *instruction, YAML_SINGLE_QUOTED_SCALAR_STYLE);
    end_list(writer);
    put_quoted(writer, "config", &benchmark->config);
    begin_list(writer, "register_initial_values");
    end_list(writer);
    end_map(writer);
}

static void put_measurements(struct writer *writer, const struct benchmark *benchmark)
{
    begin_list(writer, "measurements");
    ARRAY_EACH(measurement, &benchmark->measurements) {
        begin_map(writer, YAML_FLOW_MAPPING_STYLE);
        put_pair(writer, "key", measurement->key);
        put_number(writer, "value", measurement->value, 4);
        put_number(writer, "per_snippet_value", measurement->per_snippet, 4);
        if (benchmark->counters.count > 0) {
            put_word(writer, "validation_counters");
            begin_map(writer, YAML_FLOW_MAPPING_STYLE);
            ARRAY_EACH(counter, &benchmark->counters)
                put_number(writer, counter->name, counter->count, 0);
            end_map(writer);
        }
        end_map(writer);
    }
    end_list(writer);
}

static void put_benchmark(struct writer *writer, const struct benchmark *benchmark,
                          bool has_new_names)
{
    emit(writer, yaml_document_start_event_initialize(&writer->event, NULL, NULL, NULL, false));
    begin_map(writer, YAML_BLOCK_MAPPING_STYLE);
    put_pair(writer, "mode", benchmark_mode_name(benchmark->mode));
    put_key(writer, benchmark);
    put_pair(writer, "cpu_name", buffer_text(&benchmark->cpu));
    put_pair(writer, "llvm_triple", buffer_text(&benchmark->triple));
    put_number(writer, has_new_names ? "min_instructions" : "num_repetitions",
               (double)benchmark->min_instructions, 0);
    put_measurements(writer, benchmark);
    put_quoted(writer, "error", &benchmark->error);
    put_quoted(writer, "info", &benchmark->info);
    struct buffer code = {0};
    for (size_t i = 0; i < benchmark->code.size; i++)
        buffer_printf(&code, "%02X", benchmark->code.data[i]);
    put_quoted(writer, "assembled_snippet", &code);
    buffer_free(&code);
    end_map(writer);
    emit(writer, yaml_document_end_event_initialize(&writer->event, false));
}

bool benchmarks_write(const benchmarks *list, bool has_new_names, FILE *output, struct error *error)
{
    struct writer writer = {.ok = true};
    if (!yaml_emitter_initialize(&writer.emitter))
        abort();
    yaml_emitter_set_output_file(&writer.emitter, output);
    yaml_emitter_set_unicode(&writer.emitter, true);
    yaml_emitter_set_width(&writer.emitter, -1);
    emit(&writer, yaml_stream_start_event_initialize(&writer.event, YAML_UTF8_ENCODING));
    ARRAY_EACH(benchmark, list)
        put_benchmark(&writer, benchmark, has_new_names);
    emit(&writer, yaml_stream_end_event_initialize(&writer.event));
    if (writer.emitter.error == YAML_WRITER_ERROR)
        error_set_errno(error, "cannot write the YAML");
    else if (!writer.ok)
        error_set(error, "cannot write the YAML: a name is not UTF-8");
    yaml_emitter_delete(&writer.emitter);
    return writer.ok;
}
