#include "reports/model/facts.h"

#include "reports/llvm/sources.h"
#include "schema/query.h"
#include "support/file.h"

#include <string.h>

/* llvm-mca has no use for this figure, and so does not show it. */
static double read_mispredict_penalty(const char *path)
{
    static const char field[] = "let MispredictPenalty = ";
    struct buffer text = {0};
    file_read(path, LLVM_LARGEST_SOURCE, &text, &(struct error){0});
    const char *found = strstr(buffer_text(&text), field);
    double penalty = found ? strtod(found + strlen(field), NULL) : 0;
    buffer_free(&text);
    return penalty > 0 ? penalty : NAN;
}

bool facts_read(struct model_facts *facts, const struct mca *mca, const char *path,
                struct error *error)
{
    facts->dispatch_width = mca->dispatch_width;
    facts->mispredict_penalty = read_mispredict_penalty(path);
    return mca_read_buffers(mca, &facts->buffers, error);
}

/* A measured register file leaves out the registers that hold the committed state. */
void facts_judge(const struct model_facts *facts, struct database *database, int64_t model_id,
                 const char *doubt)
{
    static const char unlimited[] = "the model sets no limit";
    const char *width_doubt =
        database_integer(database, "verdicts/counts_fused_uops_apart", VALUES(model_id))
            ? "the model counts the uops of a fused pair apart, and is wider to make up for it"
            : NULL;
    const struct {
        const char *name;
        double modelled, tolerance;
        const char *absence, *doubt;
    } rows[] = {
        {"dispatch_width", facts->dispatch_width, 0.08, NULL, width_doubt},
        {"reorder_buffer", facts->buffers.reorder_buffer, 0.12, unlimited},
        {"integer_registers", facts->buffers.integer_registers, 0.25, unlimited},
        {"vector_registers", facts->buffers.vector_registers, 0.25, unlimited},
        {"load_queue", facts->buffers.load_queue, 0.12, unlimited},
        {"store_queue", facts->buffers.store_queue, 0.12, unlimited},
        {"mispredict_penalty", facts->mispredict_penalty, 0.25,
         "llvm-mca does not show it; --llvm-src reads it from the sources"},
    };
    TABLE_EACH(row, rows)
        database_execute(database, "verdicts/fact",
                         VALUES(model_id, row->name, row->modelled, row->tolerance,
                                doubt ? doubt : row->doubt, row->absence));
}
