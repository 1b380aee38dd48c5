/* A model while it is patched. The steps below come in this order, and each sees what those before
 * it have changed. */
#pragma once

#include "reports/patch/wish.h"

/* What an opcode's forms ask for. The one that stands for the others comes first. */
struct request {
    ARRAY(struct wish) wishes;
    bool is_follower; /* it has no forms of its own, but those of an opcode that is like it */
};

struct draft {
    struct wish_setting setting;
    const struct schedule *schedule;
    struct td source; /* of the model's own file; empty without LLVM's sources */
    char prefix[16];  /* of the model's own names */
    const char *cycles_field;
    struct resources resources;
    struct cost *costs;       /* in step with the schedule's writes */
    struct request *requests; /* in step with its opcodes */
    struct buffer additions;  /* new records, for the end of the model */
    size_t unmet;             /* figures of forms that had to get another form's */
};

/* The first two fields of the setting, the schedule and the source are set. Takes in the chosen
 * findings about units and core facts. */
void draft_open(struct draft *draft, int llvm_major);
/* What the draft says of an opcode, given its first write. */
struct timing draft_timing(const struct draft *draft, const struct sched_list *list,
                           const struct sched_write *first);
void draft_add_form(struct draft *draft, const struct sched_opcode *opcode, const char *form,
                    const struct end_names *names, const struct sample *sample, bool is_follower);
/* Gives each write the figures that suit most of its opcodes. */
void draft_edit_writes(struct draft *draft);
/* Gives an InstRW to each opcode that its writes do not suit. */
void draft_override_opcodes(struct draft *draft);
/* Changes which opcodes are idioms and eliminated moves. */
void draft_edit_renaming(struct draft *draft);
/* Leaves the patched file in the source's text. */
void draft_finish(struct draft *draft);
void draft_free(struct draft *draft);
