#include "schema/run.h"

#include "schema/query.h"

int64_t run_add(struct database *database, const struct run_record *run)
{
    return database_insert(
        database, "run/add",
        VALUES(run->kind, run->uarch, run->cpu_model, run->cpu_signature,
               value_text_or_null(run->core_type), value_text_or_null(run->microcode),
               value_text_or_null(run->kernel), value_text_or_null(run->hypervisor),
               value_text_or_null(run->host), run->meter, value_text_or_null(run->meter_reason),
               run->settings ? run->settings : "{}", OPSWEEP_VERSION,
               run->ssbd == SSBD_UNKNOWN ? value_null() : value_integer(run->ssbd == SSBD_ON)));
}

int64_t run_find_unfinished(struct database *database, const struct run_record *run)
{
    return database_integer(
        database, "run/unfinished",
        VALUES(run->kind, run->cpu_signature, value_text_or_null(run->microcode),
               value_text_or_null(run->host), run->meter, run->settings, OPSWEEP_VERSION));
}

void run_finish(struct database *database, int64_t run_id)
{
    database_execute(database, "run/finish", VALUES(run_id));
}

int64_t run_add_form(struct database *database, const struct form_record *form)
{
    return database_insert(database, "run/add_form",
                           VALUES(form->run_id, form->name, form->mnemonic, form->isa,
                                  form->category, form->encoding, form->assembly, form->operands,
                                  form->capstone, value_text_or_null(form->skip_reason),
                                  value_text_or_null(form->note), form->is_x87, form->is_branch,
                                  form->is_move, form->vector_bits, form->accesses));
}
