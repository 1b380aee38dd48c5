#include "reports/model/predictions.h"

#include "reports/llvm/code.h"
#include "schema/query.h"

enum {
    SNIPPETS_AT_ONCE = 2000,
};

/* The columns of predictions/next. */
enum column {
    FORM_ID,
    ENCODING,
};

struct chunk {
    size_t count;
    int64_t last_id;
    int64_t ids[SNIPPETS_AT_ONCE];
    struct llvm_code codes[SNIPPETS_AT_ONCE];
    struct mca_snippet snippets[SNIPPETS_AT_ONCE];
};

static void load(struct chunk *chunk, struct database *database, int64_t run_id)
{
    struct query *rows = database_query(database, "predictions/next",
                                        VALUES(run_id, chunk->last_id, SNIPPETS_AT_ONCE));
    for (chunk->count = 0; query_next(rows); chunk->count++) {
        struct llvm_code *code = &chunk->codes[chunk->count];
        chunk->last_id = chunk->ids[chunk->count] = query_integer(rows, FORM_ID);
        llvm_code_from_hex(code, query_text_or(rows, ENCODING, ""));
    }
}

static struct mca_snippet make_question(const struct llvm_code *code)
{
    if (code->problem)
        return (struct mca_snippet){.problem = text_duplicate(code->problem)};
    struct buffer text = {0};
    ARRAY_EACH(instruction, &code->instructions)
        buffer_printf(&text, "%s%s", text.size > 0 ? "\n" : "", instruction->text);
    return (struct mca_snippet){(char *)text.data};
}

static bool predict(struct chunk *chunk, struct database *database, struct mca *mca,
                    struct error *error)
{
    bool ok = llvm_disassemble(mca->llvm, chunk->codes, chunk->count, error);
    for (size_t i = 0; i < chunk->count; i++)
        chunk->snippets[i] = make_question(&chunk->codes[i]);
    ok = ok && mca_simulate(mca, chunk->snippets, chunk->count, error);
    for (size_t i = 0; i < chunk->count; i++) {
        struct mca_snippet *snippet = &chunk->snippets[i];
        database_execute(
            database, "predictions/add",
            VALUES(chunk->ids[i], snippet->problem ? NAN : snippet->cycles, snippet->problem));
        mca_snippet_free(snippet);
        llvm_code_free(&chunk->codes[i]);
    }
    return ok;
}

bool predictions_make(struct database *database, int64_t run_id, struct mca *mca,
                      struct error *error)
{
    struct chunk *chunk = memory_allocate(1, sizeof *chunk);
    database_execute(database, "predictions/create", NO_VALUES);
    database_execute(database, "predictions/clear", NO_VALUES);
    bool ok = true;
    do {
        load(chunk, database, run_id);
        ok = predict(chunk, database, mca, error);
    } while (ok && chunk->count == SNIPPETS_AT_ONCE);
    free(chunk);
    return ok && database_check(database, error);
}
