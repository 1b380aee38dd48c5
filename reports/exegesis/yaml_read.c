#include "reports/exegesis/benchmark.h"
#include "support/file.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <yaml.h>

enum {
    MOST_MEASUREMENTS = 256,
    DEEPEST_NESTING = 16,
};

static const double largest_value = 1e15;

/* NULL unless the node is a scalar. */
static const char *scalar(const yaml_node_t *node)
{
    return node && node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : NULL;
}

static yaml_node_t *field(yaml_document_t *document, const yaml_node_t *map, const char *name)
{
    if (!map || map->type != YAML_MAPPING_NODE)
        return NULL;
    for (yaml_node_pair_t *pair = map->data.mapping.pairs.start; pair < map->data.mapping.pairs.top;
         pair++) {
        const char *key = scalar(yaml_document_get_node(document, pair->key));
        if (key && strcasecmp(key, name) == 0)
            return yaml_document_get_node(document, pair->value);
    }
    return NULL;
}

/* Empty if the field is missing. */
static const char *text_field(yaml_document_t *document, const yaml_node_t *map, const char *name)
{
    const char *text = scalar(field(document, map, name));
    return text ? text : "";
}

/* NULL after the last item, and for a node that is no list. */
static yaml_node_t *item(yaml_document_t *document, const yaml_node_t *list, size_t index)
{
    if (!list || list->type != YAML_SEQUENCE_NODE ||
        index >= (size_t)(list->data.sequence.items.top - list->data.sequence.items.start))
        return NULL;
    return yaml_document_get_node(document, list->data.sequence.items.start[index]);
}

static const char *either(const char *text, const char *otherwise)
{
    return *text ? text : otherwise;
}

static bool read_number(const char *name, const char *text, double *number, struct error *error)
{
    char *end = NULL;
    *number = strtod(text, &end);
    return (end != text && !*end && *number >= 0 && *number < largest_value) ||
           error_set(error, "`%s` should be a number from 0 up, not `%.40s`", name, text);
}

/* In {value: 3,01} YAML sees the value 3, and then a key 01. */
static bool check_commas(yaml_document_t *document, const yaml_node_t *map, struct error *error)
{
    if (map->type != YAML_MAPPING_NODE)
        return true;
    for (yaml_node_pair_t *pair = map->data.mapping.pairs.start; pair < map->data.mapping.pairs.top;
         pair++) {
        const char *key = scalar(yaml_document_get_node(document, pair->key));
        if (key && isdigit((unsigned char)*key))
            return error_set(
                error, "a number has a comma before `%.40s`; write it with a decimal point", key);
    }
    return true;
}

/* The oldest files have a resource's index as the key, and its name as `debug_string`. */
static bool read_measurement(yaml_document_t *document, const yaml_node_t *node,
                             struct benchmark *benchmark, struct error *error)
{
    const char *key = text_field(document, node, "key");
    if (key[strspn(key, "0123456789")] == 0)
        key = either(text_field(document, node, "debug_string"), key);
    if (!*key || benchmark_find(benchmark, key))
        return error_set(error, "each measurement needs a `key` of its own");
    if (benchmark->measurements.count == MOST_MEASUREMENTS)
        return error_set(error, "more measurements than the limit of %d", MOST_MEASUREMENTS);
    double value = 0;
    if (!check_commas(document, node, error) ||
        !read_number("value", text_field(document, node, "value"), &value, error))
        return false;
    double per_snippet = value * (double)benchmark->instructions.count;
    const char *total = text_field(document, node, "per_snippet_value");
    if (*total && !read_number("per_snippet_value", total, &per_snippet, error))
        return false;
    benchmark_add(benchmark, key, value, per_snippet);
    return true;
}

static bool read_measurements(yaml_document_t *document, const yaml_node_t *list,
                              struct benchmark *benchmark, struct error *error)
{
    if (!list || (list->type != YAML_SEQUENCE_NODE && !(scalar(list) && !*scalar(list))))
        return error_set(error, "this benchmark has no list of `measurements`; is it cut short?");
    const yaml_node_t *node = NULL;
    for (size_t i = 0; (node = item(document, list, i)); i++) {
        if (!read_measurement(document, node, benchmark, error)) {
            benchmark->line = node->start_mark.line + 1;
            return false;
        }
    }
    return true;
}

/* The oldest files have the mode in the key, and `opcode_name` for the instructions. */
static bool read_key(yaml_document_t *document, const yaml_node_t *root,
                     struct benchmark *benchmark, struct error *error)
{
    const yaml_node_t *key = field(document, root, "key");
    const char *mode =
        either(text_field(document, root, "mode"), text_field(document, key, "mode"));
    benchmark->mode = benchmark_mode_find(mode);
    if (benchmark->mode == BENCHMARK_MODES)
        return error_set(error, "`mode` should be latency, inverse_throughput or uops, not `%.40s`",
                         mode);
    const yaml_node_t *list = field(document, key, "instructions");
    const yaml_node_t *node = NULL;
    for (size_t i = 0; (node = item(document, list, i)); i++) {
        if (!scalar(node) || !*scalar(node))
            return error_set(error, "an instruction should read like 'ADD64rr RAX RAX RBX'");
        text_list_add(&benchmark->instructions, scalar(node));
    }
    if (!list && *text_field(document, key, "opcode_name"))
        text_list_add(&benchmark->instructions, text_field(document, key, "opcode_name"));
    buffer_append_text(&benchmark->config, text_field(document, key, "config"));
    return benchmark->instructions.count > 0 ||
           error_set(error, "this benchmark has no `key.instructions`");
}

static bool read_benchmark(yaml_document_t *document, const yaml_node_t *root,
                           struct benchmark *benchmark, struct error *error)
{
    if (root->type != YAML_MAPPING_NODE)
        return error_set(error, "expected one of llvm-exegesis's benchmarks, which start with "
                                "`---` and `mode:`");
    if (!read_key(document, root, benchmark, error) ||
        !read_measurements(document, field(document, root, "measurements"), benchmark, error))
        return false;
    buffer_append_text(&benchmark->cpu, text_field(document, root, "cpu_name"));
    buffer_append_text(&benchmark->triple, text_field(document, root, "llvm_triple"));
    buffer_append_text(&benchmark->error, text_field(document, root, "error"));
    buffer_append_text(&benchmark->info, text_field(document, root, "info"));
    if (benchmark->cpu.size == 0)
        return error_set(error, "this benchmark has no `cpu_name`");
    if (benchmark->triple.size > 0 && !text_matches(buffer_text(&benchmark->triple), "x86_64*"))
        return error_set(error, "this benchmark is for %.60s, and opsweep knows only x86_64",
                         buffer_text(&benchmark->triple));
    if (!buffer_append_unhex(&benchmark->code, text_field(document, root, "assembled_snippet")))
        return error_set(error, "`assembled_snippet` should be pairs of hexadecimal digits");
    const char *name =
        field(document, root, "min_instructions") ? "min_instructions" : "num_repetitions";
    double count = 0;
    bool ok = read_number(name, either(text_field(document, root, name), "0"), &count, error);
    benchmark->min_instructions = ok ? (int64_t)count : 0;
    return ok;
}

static bool refuse_syntax(const yaml_parser_t *parser, const char *origin, struct error *error)
{
    const char *problem = parser->problem ? parser->problem : "out of memory";
    if (parser->error == YAML_READER_ERROR)
        return error_set(error, "%s is not YAML text: %s at byte %zu", origin, problem,
                         parser->problem_offset);
    return error_set(error, "%s:%zu: this is not valid YAML: %s", origin,
                     parser->problem_mark.line + 1, problem);
}

static void open_parser(yaml_parser_t *parser, struct bytes text)
{
    if (!yaml_parser_initialize(parser))
        abort();
    yaml_parser_set_input_string(parser, text.size > 0 ? text.data : (const uint8_t *)"",
                                 text.size);
}

/* libyaml's time grows with the square of the nesting, and an alias can multiply a file's size. */
static bool check_shape(struct bytes text, const char *origin, struct error *error)
{
    yaml_parser_t parser;
    open_parser(&parser, text);
    bool ok = true;
    int depth = 0;
    for (yaml_event_type_t type = YAML_NO_EVENT; ok && type != YAML_STREAM_END_EVENT;) {
        yaml_event_t event;
        ok = yaml_parser_parse(&parser, &event) || refuse_syntax(&parser, origin, error);
        type = event.type;
        depth += type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT;
        depth -= type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT;
        if (depth > DEEPEST_NESTING || type == YAML_ALIAS_EVENT)
            ok = error_set(error, "%s:%zu: llvm-exegesis's files have no %s", origin,
                           event.start_mark.line + 1,
                           type == YAML_ALIAS_EVENT ? "aliases" : "nesting this deep");
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    return ok;
}

bool benchmarks_parse(benchmarks *list, struct bytes text, const char *origin, struct error *error)
{
    size_t earlier = list->count;
    yaml_parser_t parser;
    open_parser(&parser, text);
    bool ok = check_shape(text, origin, error);
    for (bool has_more = true; ok && has_more;) {
        yaml_document_t document;
        ok = yaml_parser_load(&parser, &document) || refuse_syntax(&parser, origin, error);
        if (!ok)
            break;
        const yaml_node_t *root = yaml_document_get_root_node(&document);
        has_more = root != NULL;
        if (root && !(scalar(root) && !*scalar(root))) {
            struct benchmark *benchmark = ARRAY_PUSH(list);
            *benchmark = (struct benchmark){.line = root->start_mark.line + 1};
            ok = read_benchmark(&document, root, benchmark, error) ||
                 error_set(error, "%s:%zu: %s", origin, benchmark->line, error->message);
        }
        yaml_document_delete(&document);
    }
    yaml_parser_delete(&parser);
    return ok && (list->count > earlier || error_set(error, "%s holds no benchmark", origin));
}

bool benchmarks_read(benchmarks *list, const char *path, struct error *error)
{
    struct buffer text = {0};
    bool ok =
        file_read(path, BENCHMARKS_MAX_FILE, &text, error) &&
        benchmarks_parse(list, buffer_bytes(&text), text_equal(path, "-") ? "stdin" : path, error);
    buffer_free(&text);
    return ok;
}
