#include "planner/user/x86/text/assembly.h"

#include "planner/user/x86/text/foreign.h"
#include "planner/user/x86/text/gnu.h"
#include "planner/user/x86/text/masm.h"
#include "planner/user/x86/text/objdump.h"
#include "planner/user/x86/text/strangers.h"

#include <string.h>

static bool is_foreign(enum dialect dialect)
{
    return dialect == DIALECT_MACH_O || dialect == DIALECT_COFF;
}

static bool read_again(struct assembly *assembly, const struct assembly_request *request,
                       enum comment_style style, struct error *error)
{
    source_free(&assembly->source);
    return source_read(&assembly->source, request->text, request->origin, style, error);
}

/* In a file for NASM or MASM, a semicolon can only start a comment. */
static bool translate(struct assembly *assembly, const struct assembly_request *request,
                      statements *code, struct error *error)
{
    const struct source *source = &assembly->source;
    enum dialect dialect = assembly->dialect;
    bool is_unambiguous = request->is_file &&
                          (dialect == DIALECT_NASM || dialect == DIALECT_MASM) &&
                          !assembly->guessed_comments;
    if (!dialect_check(source, dialect, error) ||
        !(is_unambiguous || dialect_check_semicolons(source, error)))
        return false;
    if (is_foreign(dialect)) {
        statements plain = {0};
        statements_copy(&plain, source);
        bool is_intel = dialect_syntax(&plain, request->syntax) == SYNTAX_INTEL;
        statements_add(code, 0, is_intel ? ".intel_syntax noprefix" : ".att_syntax");
        statements_free(&plain);
    } else if (request->constants && dialect != DIALECT_NASM) {
        statements_add(code, 0, "%s", request->constants);
    }
    if (dialect == DIALECT_LISTING && !objdump_translate(source, code, error))
        return false;
    if (dialect == DIALECT_MASM)
        masm_translate(source, code);
    else if (dialect != DIALECT_LISTING)
        statements_copy(code, source);
    if (dialect == DIALECT_NASM || is_foreign(dialect))
        return true;
    enum assembly_syntax syntax = dialect == DIALECT_MASM ? SYNTAX_INTEL : request->syntax;
    assembly->syntax = dialect_syntax(code, syntax);
    return gnu_prepare(code, source->origin, syntax, error);
}

bool assembly_translate(struct assembly *assembly, const struct assembly_request *request,
                        statements *code, struct error *error)
{
    bool ok = read_again(assembly, request, COMMENTS_GNU, error);
    assembly->dialect = dialect_detect(&assembly->source, request->syntax);
    if (assembly->dialect == DIALECT_LISTING)
        ok = read_again(assembly, request, COMMENTS_LISTING, error);
    else if (assembly->dialect == DIALECT_NASM || assembly->dialect == DIALECT_MASM)
        ok = read_again(assembly, request, COMMENTS_SEMICOLON, error);
    return ok && translate(assembly, request, code, error);
}

/* Turns the code into that for GNU as. */
static bool ask_llvm(struct assembly *assembly, statements *code, struct error *error)
{
    struct buffer printed = {0};
    /* llvm-mc checks these against a whole file, and they make no bytes to measure. */
    ARRAY_EACH(statement, code)
        if (text_starts_with(statement->text, ".cfi_") ||
            text_starts_with(statement->text, ".seh_") ||
            statement_starts_with(statement->text, ".loc"))
            *statement->text = 0;
    bool ok = assembler_run(&assembly->source, code, assembly->dialect, &printed, NULL, error);
    statements_free(code);
    foreign_translate(buffer_text(&printed), assembly->dialect, code);
    buffer_free(&printed);
    assembly->syntax = SYNTAX_ATT;
    return ok && gnu_prepare(code, assembly->source.origin, SYNTAX_ATT, error);
}

/* In a file in Intel syntax, `add rax, 1 ; next` has a comment, as NASM and MASM write them. */
static bool may_have_semicolon_comments(const struct assembly *assembly)
{
    bool has_semicolon = false;
    ARRAY_EACH(line, &assembly->source.lines) {
        const char *semicolon = strchr(*line, ';');
        if (semicolon && semicolon > *line && !strchr(" \t", semicolon[-1]))
            return false;
        has_semicolon |= semicolon != NULL;
    }
    return has_semicolon;
}

static bool assemble_as(struct assembly *assembly, const struct assembly_request *request,
                        enum dialect dialect, enum comment_style style, struct error *error)
{
    struct assembly other = {.dialect = dialect, .guessed_comments = true};
    statements code = {0};
    bool ok = read_again(&other, request, style, error) &&
              translate(&other, request, &code, error) &&
              assembler_run(&other.source, &code, dialect, &other.object, NULL, error);
    statements_free(&code);
    other.guessed_comments = other.source.after_semicolons.count > 0;
    assembly_free(ok ? assembly : &other);
    if (ok)
        *assembly = other;
    return ok;
}

/* A file in Intel syntax need not show whether it is for GNU as or for NASM. */
static bool read_otherwise(struct assembly *assembly, const struct assembly_request *request,
                           struct error *error)
{
    if (!request->is_file || assembly->dialect != DIALECT_GNU || assembly->syntax != SYNTAX_INTEL)
        return false;
    bool has_comments = may_have_semicolon_comments(assembly);
    if (has_comments &&
        assemble_as(assembly, request, DIALECT_GNU, COMMENTS_GNU_AND_SEMICOLON, error))
        return true;
    bool has_semicolon = false;
    ARRAY_EACH(line, &assembly->source.lines)
        has_semicolon |= strchr(*line, ';') != NULL;
    struct error unwanted;
    return has_semicolon == has_comments && !dialect_has_gnu_directive(&assembly->source) &&
           assemble_as(assembly, request, DIALECT_NASM, COMMENTS_SEMICOLON, &unwanted);
}

static bool leave_out_rejected(struct assembly *assembly, statements *code)
{
    for (size_t i = 0; i < assembly->rejected.count; i++) {
        size_t position = assembly->rejected.items[i].statement;
        if (position >= code->count || *code->items[position].text == '.' ||
            statement_after_labels(code->items[position].text) > code->items[position].text)
            return false;
        struct buffer call = {0};
        buffer_printf(&call, "call " REJECTED_SYMBOL, i);
        free(code->items[position].text);
        code->items[position].text = (char *)call.data;
    }
    struct error unwanted;
    return assembly->rejected.count > 0 &&
           assembler_run(&assembly->source, code, DIALECT_GNU, &assembly->object, NULL, &unwanted);
}

bool assembly_read(struct assembly *assembly, const struct assembly_request *request,
                   struct error *error)
{
    statements code = {0};
    bool ok = assembly_translate(assembly, request, &code, error) &&
              (!is_foreign(assembly->dialect) || ask_llvm(assembly, &code, error));
    enum dialect dialect = assembly->dialect == DIALECT_NASM ? DIALECT_NASM : DIALECT_GNU;
    if (ok && !assembler_run(&assembly->source, &code, dialect, &assembly->object,
                             &assembly->rejected, error)) {
        bool is_at_fault = assembly->rejected.count > 0;
        ok = is_at_fault && (read_otherwise(assembly, request, error) ||
                             (dialect == DIALECT_GNU && leave_out_rejected(assembly, &code)));
        const char *stranger = is_at_fault && assembly->dialect == DIALECT_GNU
                                   ? strangers_name_text(&assembly->source)
                                   : NULL;
        if (stranger)
            error_set(error, "%s %s\n%.400s", request->origin, stranger, error->message);
        assembly->rejected_error = *error;
    }
    statements_free(&code);
    return ok;
}

void assembly_free(struct assembly *assembly)
{
    source_free(&assembly->source);
    buffer_free(&assembly->object);
    rejections_free(&assembly->rejected);
    *assembly = (struct assembly){0};
}
