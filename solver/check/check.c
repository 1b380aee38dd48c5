#include "solver/check/check.h"

#include "schema/query.h"
#include "solver/check/frictions.h"
#include "solver/check/suspects.h"

/* Of "check/parts", which has a row for each part of each mix that settled. */
enum column {
    JOB,
    POSITION,
    FORM,
    HELPERS,
    CYCLES,
    IS_FOR_FITTING,
};

/* A mix drops out if the machine no longer has one of its forms. */
static void load_mixes(struct database *database, int64_t run_id, struct machine *machine,
                       checked_mixes *mixes)
{
    struct checked_mix mix = {0};
    size_t known = 0;
    struct query *rows = database_query(database, "check/parts", VALUES(run_id));
    while (query_next(rows)) {
        if (query_integer(rows, POSITION) == 0) {
            mix = (struct checked_mix){.job_id = query_integer(rows, JOB),
                                       .helpers = query_real(rows, HELPERS),
                                       .measured = query_real(rows, CYCLES),
                                       .is_for_fitting = query_integer(rows, IS_FOR_FITTING)};
            known = 0;
        }
        const struct machine_form *form = machine_find(machine, query_text(rows, FORM));
        if (!form || known == CHECK_MIX_SIZE)
            continue;
        mix.forms[known++] = form;
        if (known == CHECK_MIX_SIZE)
            *ARRAY_PUSH(mixes) = mix;
    }
}

static void store_suspect(struct database *database, int64_t run_id, const struct suspect *suspect)
{
    int64_t form_id = suspect->form ? suspect->form->id : 0;
    int64_t blocker_id = suspect->form ? suspect->form->blocker_id : suspect->blocker_id;
    /* Every form has some blocker, so one contradiction is no reason to doubt that. */
    if (form_id || suspect->is_convicted)
        database_execute(database, "check/add_suspect",
                         VALUES(run_id, value_id(form_id), value_id(blocker_id)));
    if (suspect->is_convicted)
        database_execute(
            database, form_id ? "check/withhold_form" : "check/withhold_blocker",
            VALUES(form_id ? form_id : blocker_id, suspect->contradicted, suspect->tested));
}

void check_solve(struct database *database, int64_t run_id)
{
    if (!database_integer(database, "check/has_mixes", VALUES(run_id)))
        return;
    struct machine machine;
    checked_mixes mixes = {0};
    suspect_list suspects = {0};
    machine_load_checked(&machine, database, run_id);
    load_mixes(database, run_id, &machine, &mixes);
    database_execute(database, "check/clear_predictions", VALUES(run_id));
    database_execute(database, "check/clear_suspects", VALUES(run_id));
    database_execute(database, "check/clear_contradictions", VALUES(run_id));
    frictions_fit(&machine, &mixes);
    for (int i = 0; i < FRICTION_COUNT; i++)
        database_execute(database, "check/set_friction",
                         VALUES(run_id, friction_names[i], machine.frictions[i]));
    struct prediction prediction = {0};
    ARRAY_EACH(mix, &mixes)
        database_execute(database, "check/set_prediction",
                         VALUES(mix->job_id, checked_mix_predict(&machine, mix, &prediction)));
    prediction_free(&prediction);
    database_execute(database, "check/set_error", VALUES(run_id));
    suspects_find(&machine, &mixes, &suspects);
    ARRAY_EACH(suspect, &suspects)
        store_suspect(database, run_id, suspect);
    free(suspects.items);
    free(mixes.items);
    machine_free(&machine);
}
