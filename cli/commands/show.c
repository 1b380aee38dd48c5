#include "cli/command.h"
#include "cli/database_command.h"
#include "cli/form_sheet.h"
#include "isa/x86/aliases.h"
#include "isa/x86/recognise.h"
#include "planner/user/hex.h"
#include "planner/user/snippet.h"

#include <stdio.h>
#include <string.h>

enum key {
    KEY_EVIDENCE = 'e',
    KEY_HEX = 0x200,
};

struct request {
    bool wants_evidence, is_hex;
};

static error_t parse_option(int key, __attribute__((unused)) char *text, struct argp_state *state)
{
    struct request *request = ((struct options *)state->input)->own;
    if (key != KEY_EVIDENCE && key != KEY_HEX)
        return ARGP_ERR_UNKNOWN;
    *(key == KEY_HEX ? &request->is_hex : &request->wants_evidence) = true;
    return 0;
}

static const struct argp show_options = {
    .options =
        (const struct argp_option[]){
            {"evidence", KEY_EVIDENCE,
             .doc = "Show every match in full, with its experiments and the measured code"},
            {"hex", KEY_HEX,
             .doc = "Take the argument for bytes, even if it is a name, as fadd is"},
            {0}},
    .parser = parse_option};

static const struct syntax syntax = {
    .usage = "PATTERN...\nINSTRUCTION...\nBYTES...",
    .description =
        "Shows the latency, throughput and ports of the matching forms, from the newest run that "
        "has each figure. PATTERN is a mnemonic or a form's name, with * and ? as wildcards, or "
        "after `opsweep compare` an LLVM opcode or scheduling class. Several matches get a line "
        "each. CSV and JSON give rows of `summary`.\v"
        "Examples:\n"
        "  opsweep show vpshufb\n"
        "  opsweep show 'imul r64, r64'\n"
        "  opsweep show 'vaddps (%rdi,%rax), %ymm1, %ymm0'\n"
        "  opsweep show 48 0f af c3",
    .fewest_arguments = 1,
    .most_arguments = SIZE_MAX,
    .groups = {&show_options, &database_options, &run_options, &format_options}};

/* A name has several when its figures are from several runs or CPUs. */
struct match {
    int64_t form_id;
    char *name;
};

struct search {
    struct database *database;
    int64_t run_id;
    ARRAY(struct match) matches;
    bool is_code; /* the matches are the forms of real instructions */
};

/* `pattern` and `name` may be NULL, and `more_names` is a JSON array. Returns whether any form
 * matches. */
static bool add_matches(struct search *search, const char *pattern, const char *name,
                        const char *more_names)
{
    enum {
        ID,
        FORM
    };
    size_t known = search->matches.count;
    struct query *forms =
        database_query(search->database, "show/forms",
                       VALUES(pattern, value_id(search->run_id), name, more_names));
    while (query_next(forms))
        *ARRAY_PUSH(&search->matches) =
            (struct match){query_integer(forms, ID), text_duplicate(query_text(forms, FORM))};
    return search->matches.count > known;
}

static bool add_llvm_matches(struct search *search, const char *typed)
{
    struct query *names = database_query(search->database, "show/llvm_names", VALUES(typed));
    while (query_next(names))
        add_matches(search, NULL, NULL, query_text(names, 0));
    return search->matches.count > 0;
}

static bool explain_unmeasured(const struct search *search, const char *pattern,
                               struct error *error)
{
    return error_set(error, "%s has no results for `%s`; `opsweep sweep --filter '%s'` measures it",
                     database_path(search->database), pattern, pattern);
}

/* Adds each name once. Code does not say which way a branch goes, so that has both of its forms. */
static bool name_forms(struct bytes code, text_list *names, struct error *error)
{
    for (size_t offset = 0, size = 0; offset < code.size; offset += size) {
        struct bytes rest = {code.data + offset, code.size - offset};
        struct form form;
        size = form_decode(&form, rest);
        if (size == 0)
            return error_set(error, "no instruction that opsweep knows starts at byte %zu", offset);
        const struct catalogue_entry *entry = recognise_nearest_form(&form);
        char name[FORM_NAME_SIZE + sizeof " [taken]"];
        text_copy(name, sizeof name, entry ? entry->name : form.name);
        size_t stem = form.is_taken ? strlen(name) - strlen(" [taken]") : strlen(name);
        for (int way = 0; way <= (form.branch == BRANCH_CONDITIONAL); way++) {
            text_copy(name + stem, sizeof name - stem, way ? " [taken]" : "");
            if (!text_list_contains(names, name) && (way == 0 || catalogue_find(name)))
                text_list_add(names, name);
        }
    }
    return names->count > 0 || error_set(error, "that is no instruction");
}

/* Fails only if none of the forms has results, and otherwise names the others on the side. */
static bool add_code_matches(struct search *search, struct bytes code, struct error *error)
{
    text_list names = {0};
    text_list missing = {0};
    bool ok = name_forms(code, &names, error);
    ARRAY_EACH(name, &names)
        if (ok && !add_matches(search, NULL, *name, "[]"))
            text_list_add(&missing, *name);
    ARRAY_EACH(name, &missing) {
        if (name > missing.items)
            command_finish(false, error);
        if (catalogue_find(*name))
            explain_unmeasured(search, *name, error);
        else
            error_set(error, "`%s` is not among the forms that opsweep measures", *name);
    }
    ok = ok && search->matches.count > 0;
    if (ok && missing.count > 0)
        command_finish(false, error);
    search->is_code = true;
    text_list_free(&names);
    text_list_free(&missing);
    return ok;
}

/* `error` says why the text is no pattern, and gets why it is no instruction too, if it could be.
 */
static bool read_code(const struct search *search, const char *typed, const char *pattern,
                      struct buffer *code, struct error *error)
{
    struct error other;
    if (hex_read_bytes(typed, code, &other) && code->size > 0)
        return true;
    buffer_clear(code);
    if (user_code_assemble(typed, "argument", code, &other) && code->size > 0)
        return true;
    if (strchr(pattern, ' '))
        return error_set(error, "%s\nNor is it an instruction: %s", error->message, other.message);
    if (!text_equal(typed, pattern) &&
        !database_integer(search->database, "show/has_models", NO_VALUES))
        error_set(error, "%s (LLVM's names work after `opsweep compare`)", error->message);
    return false;
}

static bool is_in_catalogue(const char *pattern, struct error *error)
{
    struct selection selection = {0};
    selection_add_filter(&selection, pattern);
    bool is_there = selection_check(&selection, error);
    selection_free(&selection);
    return is_there;
}

/* `inc r8` names the form for bytes, and is also an instruction on a 64-bit register. */
static void tell_of_other_reading(const char *pattern)
{
    struct buffer code = {0};
    struct error error;
    struct form form;
    if (strstr(pattern, " r8") && !strstr(pattern, "r8h") &&
        user_code_assemble(pattern, "argument", &code, &error) &&
        form_decode(&form, buffer_bytes(&code)))
        fprintf(stderr,
                "opsweep: r8 is taken for any 8-bit register; with the register r8, the "
                "form is `%s`\n",
                form.name);
    buffer_free(&code);
}

static bool add_att_matches(struct search *search, const char *pattern)
{
    struct buffer mnemonic = {0};
    bool has_any = aliases_strip_size(&mnemonic, pattern) &&
                   add_matches(search, buffer_text(&mnemonic), NULL, "[]");
    buffer_free(&mnemonic);
    return has_any;
}

/* LLVM's names come second, so that `add*` does not also list what LLVM calls ADD_F32m. */
static bool find(struct search *search, const char *typed, const char *pattern, bool is_hex,
                 struct error *error)
{
    if (!is_hex && add_matches(search, pattern, typed, "[]")) {
        tell_of_other_reading(pattern);
        return true;
    }
    if (!is_hex && add_llvm_matches(search, typed))
        return true;
    if (!is_hex && is_in_catalogue(pattern, error))
        return explain_unmeasured(search, pattern, error);
    if (!is_hex && add_att_matches(search, pattern))
        return true;
    struct buffer code = {0};
    bool ok = (is_hex ? hex_read_bytes(typed, &code, error)
                      : read_code(search, typed, pattern, &code, error)) &&
              add_code_matches(search, buffer_bytes(&code), error);
    buffer_free(&code);
    return ok;
}

/* The one form that was asked for, or NULL. A form's whole name also matches its variants in
 * brackets, but a mnemonic such as `nop` asks for all of its forms. */
static const char *find_sole_name(const struct search *search, const char *pattern)
{
    const char *first = NULL;
    bool is_alone = true;
    ARRAY_EACH(match, &search->matches) {
        if (strchr(pattern, ' ') && text_equal(match->name, pattern))
            return match->name;
        first = first ? first : match->name;
        is_alone &= text_equal(match->name, first);
    }
    return is_alone ? first : NULL;
}

static void print_matches(const struct search *search, const struct options *options,
                          const char *pattern)
{
    bool wants_evidence = ((const struct request *)options->own)->wants_evidence;
    const char *sole = find_sole_name(search, pattern);
    struct buffer listed = {0};
    size_t sheets = 0;
    ARRAY_EACH(match, &search->matches) {
        if (options->format == FORMAT_TABLE &&
            (wants_evidence || (sole && text_equal(match->name, sole)))) {
            fputs(sheets++ > 0 ? "\n" : "", stdout);
            form_sheet_print(search->database, match->form_id, wants_evidence || !search->is_code);
        } else {
            buffer_printf(&listed, "%s%lld", listed.size > 0 ? "," : "", (long long)match->form_id);
        }
    }
    if (options->format != FORMAT_TABLE) {
        rows_print_query(
            database_query(search->database, "show/rows", VALUES(buffer_text(&listed))),
            options->format, "");
    } else if (listed.size > 0) {
        fputs(sheets > 0 ? "\n" : "", stdout);
        form_sheet_print_lines(search->database, buffer_text(&listed));
    }
    buffer_free(&listed);
}

static bool show(struct database *database, const struct options *options, struct error *error)
{
    /* A form's name or an instruction may come unquoted, as several arguments. */
    struct buffer words = {0};
    ARRAY_EACH(word, &options->arguments)
        buffer_printf(&words, "%s%s", words.size > 0 ? " " : "", *word);
    struct buffer pattern = {0};
    aliases_normalise(&pattern, buffer_text(&words));

    struct search search = {database, options->run_id};
    bool ok = find(&search, buffer_text(&words), buffer_text(&pattern),
                   ((const struct request *)options->own)->is_hex, error);
    if (ok)
        print_matches(&search, options, buffer_text(&pattern));
    ARRAY_EACH(match, &search.matches)
        free(match->name);
    free(search.matches.items);
    buffer_free(&pattern);
    buffer_free(&words);
    return database_check(database, error) && ok;
}

static int run(int count, char **arguments)
{
    return database_command_run(&syntax, &(struct request){0}, DATABASE_READ, show, count,
                                arguments);
}

const struct command show_command = {"show", "show the figures of an instruction", 20, run};
