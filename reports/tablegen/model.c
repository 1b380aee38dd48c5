#include "reports/tablegen/model.h"

#include "reports/tablegen/classes.h"
#include "reports/tablegen/exceptions.h"
#include "reports/tablegen/patterns.h"
#include "support/template.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum {
    FIRST_WITH_RELEASE_AT_CYCLES = 18,
    COMMENT_COLUMNS = 80,
    AMPLE_REGISTERS = 1000, /* TableGen wants a number */
};

/* The texts that fill the template. */
struct document {
    const struct profiles *profiles;
    const struct machine *machine;
    const char *cpu;
    struct exceptions exceptions;
    struct buffer name, title, file, label, model, prefix, cycles_field;
    struct buffer placement, coverage, parameters, processor, conditions;
    struct buffer units, buffers, class_reads, class_writes;
};

struct hole {
    const char *name;
    size_t offset;
};

/* clang-format off */
#define HOLE(name, field) {name, offsetof(struct document, field)}
/* clang-format on */
static const struct hole holes[] = {
    HOLE("cpu", name),
    HOLE("title", title),
    HOLE("file", file),
    HOLE("machine", label),
    HOLE("model", model),
    HOLE("prefix", prefix),
    HOLE("cycles field", cycles_field),
    HOLE("placement", placement),
    HOLE("coverage", coverage),
    HOLE("parameters", parameters),
    HOLE("processor", processor),
    HOLE("conditions", conditions),
    HOLE("units", units),
    HOLE("buffers", buffers),
    HOLE("class reads", class_reads),
    HOLE("class writes", class_writes),
    HOLE("reads", exceptions.reads),
    HOLE("cases", exceptions.cases),
    HOLE("variants", exceptions.variants),
    HOLE("own writes", exceptions.own_writes),
    HOLE("late reads", exceptions.late_reads),
    HOLE("renaming", exceptions.renaming),
};

static struct buffer *text_of(struct document *document, const struct hole *hole)
{
    return (struct buffer *)((char *)document + hole->offset);
}

static void fill_hole(void *document, const char *name, FILE *output)
{
    TABLE_EACH(hole, holes)
        if (text_equal(hole->name, name))
            fputs(buffer_text(text_of(document, hole)), output);
}

static bool is_taken(const struct schedule *schedule, const char *prefix)
{
    ARRAY_EACH(record, &schedule->records.all)
        if (text_starts_with(record->name, prefix))
            return true;
    return false;
}

static void name_new_model(struct document *document)
{
    struct buffer *prefix = &document->prefix;
    buffer_append_text(prefix, isalpha((unsigned char)*document->cpu) ? "" : "Cpu");
    for (const char *at = document->cpu; *at; at++)
        if (isalnum((unsigned char)*at))
            buffer_printf(prefix, "%c",
                          at == document->cpu || !isalnum((unsigned char)at[-1]) ? toupper(*at)
                                                                                 : *at);
    buffer_printf(&document->file, "X86Schedule%s.td", buffer_text(prefix));
    while (is_taken(document->profiles->schedule, buffer_text(prefix)))
        buffer_append_text(prefix, "New");
    buffer_printf(&document->model, "%sModel", buffer_text(prefix));
}

/* Other files know the model by its name, and bind counters to those of its ports. */
static void name_known_model(struct document *document)
{
    const struct schedule *schedule = document->profiles->schedule;
    const char *first = schedule->resources.count ? schedule->resources.items->name : "";
    size_t length = strstr(first, "Port") ? (size_t)(strstr(first, "Port") - first) : strlen(first);
    ARRAY_EACH(resource, &schedule->resources)
        while (strncmp(resource->name, first, length) != 0)
            length--;
    if (length == 0)
        length = strlen(first = schedule->model);
    buffer_append(&document->prefix, first, length);
    buffer_append_text(&document->model, schedule->model);
    buffer_append_text(&document->file, schedule->location.file);
}

static void write_title(struct document *document)
{
    static const char end[] = "-*- tablegen -*-===//";
    buffer_printf(&document->title, "//===- %s - X86 %s Scheduling ", buffer_text(&document->file),
                  document->cpu);
    while (document->title.size + strlen(end) < COMMENT_COLUMNS)
        buffer_append_byte(&document->title, '-');
    buffer_append_text(&document->title, end);
}

static void append_lost_counters(const struct document *document, struct buffer *text)
{
    const char *before = " For llvm-exegesis, X86PfmCounters.td needs other resources in place of";
    struct buffer definition = {0};
    ARRAY_EACH(resource, &document->profiles->schedule->resources) {
        buffer_clear(&definition);
        buffer_printf(&definition, "def %s :", resource->name);
        if (!resource->has_counter ||
            strstr(buffer_text(&document->units), buffer_text(&definition)) ||
            strstr(buffer_text(&document->buffers), buffer_text(&definition)))
            continue;
        buffer_printf(text, "%s %s", before, resource->name);
        before = ",";
    }
    buffer_append_text(text, text_equal(before, ",") ? "." : "");
    buffer_free(&definition);
}

static void write_placement(struct document *document)
{
    const struct schedule *schedule = document->profiles->schedule;
    struct buffer text = {0};
    if (schedule->model) {
        buffer_printf(&text, "It takes the place of " LLVM_BACKEND "/%s, and so is the model of",
                      buffer_text(&document->file));
        ARRAY_EACH(cpu, &schedule->cpus)
            buffer_printf(&text, "%s %s", cpu == schedule->cpus.items ? "" : ",", *cpu);
        buffer_append_byte(&text, '.');
        append_lost_counters(document, &text);
    } else {
        buffer_printf(&text,
                      "LLVM does not know this CPU. Put the file in " LLVM_BACKEND
                      ", and include it in X86.td after the other models. For llvm-exegesis, add a "
                      "PfmCountersBinding for \"%s\" to X86PfmCounters.td.",
                      document->cpu);
    }
    buffer_append_text(&document->placement, "//\n");
    buffer_append_wrapped(&document->placement, buffer_text(&text), "// ", "// ", COMMENT_COLUMNS);
    buffer_free(&text);
}

static void write_coverage(struct document *document)
{
    const struct profiles *profiles = document->profiles;
    struct buffer text = {0};
    const struct exceptions *exceptions = &document->exceptions;
    buffer_printf(
        &text,
        "%zu opcodes were measured, and %zu more follow one with their encoding or "
        "behaviour. Of these, %zu differ from their class, and %zu more have an InstRW "
        "only for reads that their definitions lack. All others were not measured, and "
        "have their class's figures: pseudo-instructions, privileged ones, and those that "
        "the CPU lacks or the sweep left out.",
        profiles->measured, profiles->followers, exceptions->opcode_count - exceptions->late_count,
        exceptions->late_count);
    ARRAY_EACH(form, &profiles->trapped)
        buffer_printf(&text, "%s %s",
                      form == profiles->trapped.items ? " Left out, as a hypervisor may trap them:"
                                                      : ",",
                      *form);
    buffer_append_text(&text, profiles->trapped.count > 0 ? "." : "");
    buffer_append_wrapped(&document->coverage, buffer_text(&text), "// ", "// ", COMMENT_COLUMNS);
    buffer_free(&text);
}

/* For a sweep that counted no slots. No-ops are left out, as some cores fuse them. */
static double most_copies_a_cycle(const struct machine *machine)
{
    double most = 0;
    ARRAY_EACH(form, &machine->forms)
        if ((*form)->latencies.count > 0 && (*form)->is_throughput_settled &&
            (*form)->throughput > 0)
            most = fmax(most, 1 / (*form)->throughput);
    return most;
}

static void write_parameters(struct document *document)
{
    const struct {
        const char *field, *fact;
        double placeholder;
    } parameters[] = {
        {"IssueWidth", "dispatch_width", fmax(4, most_copies_a_cycle(document->machine))},
        {"MicroOpBufferSize", "reorder_buffer", 192},
        {"LoadLatency", "l1_latency", 4},
        {"MispredictPenalty", "mispredict_penalty", 10}};
    TABLE_EACH(parameter, parameters) {
        double value = machine_fact(document->machine, parameter->fact);
        if (parameter == parameters && isnan(value))
            value = 1 / document->machine->slot_cycles;
        bool is_measured = value >= 1 && value < INT16_MAX;
        buffer_printf(&document->parameters, "  let %s = %.0f;%s\n", parameter->field,
                      is_measured ? value : parameter->placeholder,
                      is_measured ? "" : " // Not measured: a placeholder.");
    }
}

static void write_buffers(struct document *document)
{
    /* A write to part of a general register waits for the whole; one to a vector does not. */
    static const struct {
        const char *name, *fact, *classes;
    } files[] = {{"IntegerPRF", "integer_registers", "[GR64, CCR], [1, 0], [1, 0]"},
                 {"VectorPRF", "vector_registers",
                  "[VR64, VR128X, VR256X, VR512], [1, 1, 1, 1], [1, 1, 1, 1]"}},
      queues[] = {{"Load", "load_queue"}, {"Store", "store_queue"}};
    struct buffer *text = &document->buffers;
    const char *prefix = buffer_text(&document->prefix);
    buffer_append_text(text, "// The registers that are free for renaming.\n");
    TABLE_EACH(file, files) {
        double size = machine_fact(document->machine, file->fact);
        buffer_printf(text, "def %s%s : RegisterFile<%.0f, %s>;%s\n", prefix, file->name,
                      size >= 1 ? size : AMPLE_REGISTERS, file->classes,
                      size >= 1 ? "" : " // Not measured: a placeholder.");
    }
    TABLE_EACH(queue, queues) {
        double size = machine_fact(document->machine, queue->fact);
        if (size >= 1)
            buffer_printf(text,
                          "\ndef %s%s : ProcResource<1> {\n  let BufferSize = %.0f;\n}\n"
                          "def : %sQueue<%s%s>;\n",
                          prefix, queue->name, size, queue->name, prefix, queue->name);
        else
            buffer_printf(text, "\n// The %sQueue was not measured, and has no limit.\n",
                          queue->name);
    }
}

static void write_store_condition(struct document *document)
{
    double in_a_line = machine_fact(document->machine, "stores_per_cycle");
    double scattered = machine_fact(document->machine, "scattered_stores_per_cycle");
    if (round(scattered) < round(in_a_line))
        buffer_printf(
            &document->buffers,
            "\n// The store ports take %.0f a cycle only while successive stores go to one cache\n"
            "// line. Scattered ones run at %.2f a cycle, which a model cannot say.\n",
            in_a_line, scattered);
}

static void add_once(text_list *list, const char *text)
{
    if (text && !text_list_contains(list, text))
        text_list_add(list, text);
}

/* Those of the CPU that was measured if LLVM knows it, and those that the measured opcodes need. */
static void write_processor(struct document *document)
{
    const struct schedule *schedule = document->profiles->schedule;
    struct words known[2];
    text_list lists[2] = {0};
    text_list predicates = {0};
    schedule_features(schedule, document->machine->uarch, &known[0], &known[1]);
    if (known[0].count == 0)
        schedule_features(schedule, "x86-64", &known[0], &known[1]);
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        for (size_t i = 0; i < known[list].count; i++)
            add_once(&lists[list], known[list].items[i]);
    ARRAY_EACH(opcode, &schedule->opcodes) {
        const struct profile *profile = profiles_find(document->profiles, opcode);
        for (size_t i = 0;
             profile->samples.count && !profile->leader && i < opcode->predicates.count; i++)
            add_once(&predicates, opcode->predicates.items[i]);
    }
    ARRAY_EACH(predicate, &predicates)
        add_once(&lists[0], schedule_feature_of(schedule, *predicate));
    buffer_printf(&document->processor, "\ndef : ProcessorModel<\"%s\", %s", document->cpu,
                  buffer_text(&document->model));
    TABLE_EACH(list, lists) {
        buffer_append_text(&document->processor, ", [\n  ");
        tablegen_append_wrapped(&document->processor, list, 2);
        buffer_append_text(&document->processor, "\n]");
        text_list_free(list);
    }
    buffer_append_text(&document->processor, ">;\n");
    text_list_free(&predicates);
}

static bool write_records(struct document *document, struct error *error)
{
    const struct profiles *profiles = document->profiles;
    struct buffer padded = {0};
    struct defaults defaults;
    buffer_printf(&padded, "%sPort00", buffer_text(&document->prefix));
    struct units units = {document->machine, buffer_text(&document->prefix),
                          schedule_resource(profiles->schedule, buffer_text(&padded))};
    defaults_choose(&defaults, profiles, document->machine);
    classes_append_reads(&document->class_reads, &defaults);
    classes_append_writes(&document->class_writes, &defaults, &units);
    exceptions_write(&document->exceptions, profiles, &defaults, &units);
    conditions_append_classes(&document->conditions, buffer_text(&document->exceptions.variants),
                              units.prefix);
    bool ok = units_append_definitions(&units, &document->units, profiles, error);
    defaults_free(&defaults);
    units_free(&units);
    buffer_free(&padded);
    return ok;
}

bool model_write(FILE *output, const struct profiles *profiles, const struct machine *machine,
                 const struct model_request *request, struct error *error)
{
    const char *cpu = request->cpu;
    const struct schedule *schedule = profiles->schedule;
    if (schedule->model && !schedule->has_own_file)
        return error_set(error,
                         "LLVM gives %s its generic model, which has no file to replace; give "
                         "--mcpu a new name, such as %s-measured",
                         cpu, cpu);
    struct document document = {profiles, machine, cpu};
    buffer_append_text(&document.name, cpu);
    buffer_append_wrapped(&document.label, request->origin, "//   ", "//   ", COMMENT_COLUMNS);
    buffer_append_text(&document.cycles_field, request->llvm_major >= FIRST_WITH_RELEASE_AT_CYCLES
                                                   ? "ReleaseAtCycles"
                                                   : "ResourceCycles");
    if (schedule->model) {
        name_known_model(&document);
    } else {
        name_new_model(&document);
        write_processor(&document);
    }
    bool ok = write_records(&document, error);
    write_parameters(&document);
    write_buffers(&document);
    write_store_condition(&document);
    write_title(&document);
    write_placement(&document);
    write_coverage(&document);
    if (ok)
        template_write(output, "reports/tablegen/model.td.in", fill_hole, &document);
    TABLE_EACH(hole, holes)
        buffer_free(text_of(&document, hole));
    return ok;
}
