#include "planner/user/x86/unit.h"

#include "planner/user/x86/functions.h"
#include "planner/user/x86/text/strangers.h"

#include <string.h>

const struct binary *unit_binary(const struct unit *unit)
{
    return &unit->linker.modules[MODULE_BODY].binary;
}

bool unit_blame(const struct unit *unit, size_t line, struct error *error)
{
    if (unit->origin && line > 0)
        return error_set(error, "%s:%zu: %s", unit->origin, line, error->message);
    return unit->origin && error_set(error, "%s: %s", unit->origin, error->message);
}

static bool add_assembly(struct unit *unit, enum module_role role,
                         const struct assembly_request *request, struct error *error)
{
    struct assembly *assembly = role == MODULE_BODY ? &unit->body : &unit->setup;
    if (!assembly_read(assembly, request, error))
        return false;
    if (!linker_add_file(&unit->linker, role, buffer_bytes(&assembly->object), error))
        return error_set(error, "%s: %s", request->origin, error->message);
    ARRAY_EACH(symbol, &unit->linker.modules[role].binary.symbols) {
        struct buffer name = {0};
        if (names_reveal(&name, symbol->name)) {
            text_list_add(&unit->names, buffer_text(&name));
            symbol->name = unit->names.items[unit->names.count - 1];
        }
        buffer_free(&name);
    }
    functions_mark(&unit->linker.modules[role].binary);
    return true;
}

/* In Intel syntax `mov eax, N` is a load unless the assembler knows N to be a number. */
static void append_constants(struct buffer *text, const struct unit *unit)
{
    ARRAY_EACH(symbol, &unit_binary(unit)->symbols)
        if (unit->kind == UNIT_TEXT && symbol->kind == SYMBOL_NUMBER && *symbol->name &&
            !symbol->name[statement_word_length(symbol->name)] &&
            source_word_in(buffer_text(&unit->options->setup), symbol->name))
            buffer_printf(text, ".set %s, %lld; ", symbol->name, (long long)symbol->address);
}

/* The set-up is assembled by itself, so that no directive of it can put code into the body. */
static bool add_setup(struct unit *unit, struct error *error)
{
    const struct user_options *options = unit->options;
    if (options->setup.size == 0)
        return true;
    struct buffer constants = {0};
    append_constants(&constants, unit);
    struct assembly_request request = {buffer_bytes(&options->setup), "--setup", false,
                                       options->syntax, (const char *)constants.data};
    bool ok = add_assembly(unit, MODULE_SETUP, &request, error);
    buffer_free(&constants);
    if (!ok)
        return false;
    if (unit->setup.rejected.count > 0)
        return error_set(error, "%s", unit->setup.rejected_error.message);
    if (unit->setup.source.regions.count > 0)
        return error_set(error, "--setup: set-up code cannot have LLVM-MCA regions");
    const struct binary *binary = &unit->linker.modules[MODULE_SETUP].binary;
    ARRAY_EACH(section, &binary->sections) {
        if (section->is_code && unit->setup_code.size == 0)
            unit->setup_code = (struct stretch){section->address, section->size};
        else if (section->is_code && functions_is_orphan(binary, section))
            return error_set(error,
                             "--setup: nothing leads to its code in the section %s; put all of it "
                             "in one section",
                             section->name);
    }
    return true;
}

bool unit_read(struct unit *unit, struct bytes input, const char *origin, bool is_file,
               const struct user_options *options, struct error *error)
{
    *unit = (struct unit){options, origin, is_file};
    if (is_file && strangers_name_file(input))
        return error_set(error, "%s %s", origin, strangers_name_file(input));
    if (binary_is_elf(input)) {
        unit->kind = UNIT_ELF;
        return (linker_add_file(&unit->linker, MODULE_BODY, input, error) ||
                unit_blame(unit, 0, error)) &&
               add_setup(unit, error);
    }
    if (!add_assembly(unit, MODULE_BODY,
                      &(struct assembly_request){input, origin, is_file, options->syntax}, error))
        return false;
    unit->kind = unit->body.dialect == DIALECT_LISTING ? UNIT_LISTING : UNIT_TEXT;
    return add_setup(unit, error);
}

bool unit_read_code(struct unit *unit, struct bytes code, const struct user_options *options,
                    struct error *error)
{
    *unit = (struct unit){options, .kind = UNIT_BYTES};
    linker_add_code(&unit->linker, code);
    return add_setup(unit, error);
}

void unit_free(struct unit *unit)
{
    linker_free(&unit->linker);
    assembly_free(&unit->body);
    assembly_free(&unit->setup);
    text_list_free(&unit->names);
}
