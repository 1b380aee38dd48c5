#include "planner/user/rounds.h"

#include "isa/x86/listing.h"
#include "schema/query.h"
#include "schema/run.h"

enum {
    LONGEST_LISTING = 400,
};

static void append_listing(struct buffer *text, struct bytes code)
{
    size_t offset = 0;
    while (offset < code.size && text->size < LONGEST_LISTING) {
        buffer_append_text(text, offset > 0 ? "; " : "");
        offset += listing_append_instruction(
            text, (struct bytes){code.data + offset, code.size - offset}, offset);
    }
    buffer_append_text(text, offset < code.size ? "; ..." : "");
}

int64_t rounds_add_first(struct database *database, int64_t run_id,
                         const struct user_snippet *snippet)
{
    struct buffer encoding = {0};
    struct buffer assembly = {0};
    buffer_append_hex(&encoding, buffer_bytes(&snippet->original));
    append_listing(&assembly, buffer_bytes(&snippet->original));
    int64_t form_id =
        run_add_form(database, &(struct form_record){.run_id = run_id,
                                                     .name = snippet->name,
                                                     .encoding = buffer_text(&encoding),
                                                     .assembly = buffer_text(&assembly),
                                                     .note = snippet->note,
                                                     .skip_reason = snippet->refusal});
    if (!snippet->refusal)
        job_add(database, &(struct job){.run_id = run_id,
                                        .form_id = form_id,
                                        .kind = "throughput",
                                        .label = "round 1",
                                        .copies = snippet->copies,
                                        .code = snippet->code});
    buffer_free(&encoding);
    buffer_free(&assembly);
    return form_id;
}

static void add_round(struct database *database, int64_t run_id, uint32_t round, bool if_undecided)
{
    database_execute(database, "measure/name_round", VALUES(run_id, round));
    database_execute(database, "measure/add_round", VALUES(run_id, round, (int64_t)if_undecided));
}

void rounds_add_rest(struct database *database, int64_t run_id, uint32_t rounds)
{
    for (uint32_t round = 2; round <= rounds; round++)
        add_round(database, run_id, round, false);
}

void rounds_add_if_undecided(struct database *database, int64_t run_id, uint32_t round)
{
    add_round(database, run_id, round, true);
}

void rounds_choose(struct database *database, int64_t run_id, uint32_t fewest_to_disagree)
{
    database_execute(database, "measure/choose_round", VALUES(run_id));
    database_execute(database, "measure/flag_disagreement", VALUES(run_id, fewest_to_disagree));
}
