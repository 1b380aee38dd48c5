#include "reports/llvm/records.h"

#include "support/file.h"

#include <string.h>

enum {
    ITEM_SEPARATOR = '\x1f',
};

struct question {
    const struct llvm_sources *sources;
    const char *const *kinds;
};

static bool make_printer(void *llvm, const char *folder, struct error *error)
{
    struct path program = path_join(folder, "print-records");
    return llvm_compile_bridge(
        llvm, (const char *[]){"-DOPSWEEP_RECORDS", "-o", program.text, "-lLLVMTableGen", NULL},
        error);
}

static bool make_records(void *context, const char *folder, struct error *error)
{
    const struct question *question = context;
    const struct llvm_sources *sources = question->sources;
    struct path printer;
    if (!cache_get(&printer, "printer", sources->tools_key, make_printer, (void *)sources->llvm,
                   error))
        return false;
    text_list command = {0};
    text_list_add(&command, path_join(printer.text, "print-records").text);
    for (const char *const *kind = question->kinds; *kind; kind++) {
        text_list_add(&command, "--kind");
        text_list_add(&command, *kind);
    }
    struct program program;
    bool ok = llvm_start_tablegen(sources->llvm, sources->root, &command, &program, error) &&
              (llvm_finish_step(&program, "TableGen", sources->root, error) ||
               error_set(error, "%s\nThe sources in %s must be those of the installed LLVM, %s",
                         error->message, sources->root, sources->llvm->version)) &&
              folder_write(folder, "records", buffer_bytes(&program.output), error);
    program_free(&program);
    text_list_free(&command);
    return ok;
}

bool records_load(struct records *records, const struct llvm_sources *sources,
                  const char *const *kinds, struct error *error)
{
    struct cache_key key = sources->key;
    struct path entry;
    for (const char *const *kind = kinds; *kind; kind++)
        cache_key_add_text(&key, *kind);
    if (!cache_get(&entry, "records", key, make_records, &(struct question){sources, kinds},
                   error) ||
        !file_read(path_join(entry.text, "records").text, LLVM_LARGEST_SOURCE, &records->text,
                   error))
        return false;
    records_parse(records);
    return true;
}

static struct words split_items(char *field, const char ***pool)
{
    struct words words = {*pool};
    for (char *item; (item = strsep(&field, (char[]){ITEM_SEPARATOR, 0}));)
        if (*item)
            words.items[words.count++] = item;
    *pool += words.count;
    return words;
}

void records_parse(struct records *records)
{
    size_t tabs = 0;
    size_t separators = 0;
    for (size_t i = 0; i < records->text.size; i++) {
        tabs += records->text.data[i] == '\t';
        separators += records->text.data[i] == ITEM_SEPARATOR;
    }
    const char **words = records->words = memory_allocate(tabs + separators + 1, sizeof *words);
    struct words *field = records->fields =
        memory_allocate(tabs + RECORD_MOST_FIELDS, sizeof *field);
    for (char *rest = (char *)records->text.data, *line; (line = strsep(&rest, "\n"));) {
        struct record record = {.kind = strsep(&line, "\t"), .fields = field};
        record.name = strsep(&line, "\t");
        record.location.file = strsep(&line, "\t");
        if (!line)
            continue;
        record.location.line = (int)strtol(strsep(&line, "\t"), NULL, 10);
        while (line)
            *field++ = split_items(strsep(&line, "\t"), &words);
        *ARRAY_PUSH(&records->all) = record;
    }
}

void records_free(struct records *records)
{
    free(records->all.items);
    free(records->words);
    free(records->fields);
    buffer_free(&records->text);
}

const char *record_text(const struct record *record, int field)
{
    return record->fields[field].count ? record->fields[field].items[0] : "";
}

int record_number(const struct record *record, int field)
{
    return (int)strtol(record_text(record, field), NULL, 10);
}
