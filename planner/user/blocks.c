#include "planner/user/blocks.h"

#include "planner/user/rounds.h"
#include "schema/query.h"
#include "schema/run.h"

void blocks_add(struct database *database, int64_t run_id, struct block_row *row,
                const struct user_options *options)
{
    user_snippets snippets = {0};
    row->is_bad = row->is_bad || !user_snippets_add_bytes(&snippets, buffer_bytes(&row->code),
                                                          options, &row->error);
    struct buffer name = {0};
    int64_t form_id = 0;
    if (row->is_bad) {
        buffer_printf(&name, "line %zu", row->line);
        form_id = run_add_form(database, &(struct form_record){.run_id = run_id,
                                                               .name = buffer_text(&name),
                                                               .skip_reason = row->error.message});
    } else {
        struct user_snippet snippet = snippets.items[0];
        buffer_append_text(&name, snippet.name);
        if (database_integer(database, "measure/has_name", VALUES(run_id, snippet.name)))
            buffer_printf(&name, " (line %zu)", row->line);
        snippet.name = (char *)name.data;
        form_id = rounds_add_first(database, run_id, &snippet);
    }
    database_execute(database, "measure/add_block", VALUES(form_id, row->line, row->frequency));
    buffer_free(&name);
    user_snippets_free(&snippets);
}

int64_t blocks_count(struct database *database, int64_t run_id)
{
    return database_integer(database, "measure/count", VALUES(run_id));
}
