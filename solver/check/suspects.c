#include "solver/check/suspects.h"

/* Beyond what noise and a loop's own instructions can do to a reading. */
static const double contradiction_share = 0.9;

enum {
    FEWEST_CONTRADICTIONS = 3,
    /* A wrong blocker shows only beside the forms that really have its ports. */
    TESTS_PER_CONTRADICTION_OF_A_BLOCKER = 5,
    TESTS_PER_CONTRADICTION_OF_A_FORM = 2,
};

static bool covers(const struct suspect *suspect, const struct machine_form *form)
{
    for (size_t i = 0; suspect->blocker_id && i < form->demand_count; i++)
        if (form->demand_blockers[i] == suspect->blocker_id)
            return true;
    return form == suspect->form;
}

/* The least cycles that the rest of the mix needs; negative if the suspect is not in it. */
static double limit_without(const struct machine *machine, const struct checked_mix *mix,
                            const struct suspect *suspect)
{
    const struct machine_form *rest[CHECK_MIX_SIZE];
    size_t count = 0;
    for (size_t i = 0; i < CHECK_MIX_SIZE; i++)
        if (!covers(suspect, mix->forms[i]))
            rest[count++] = mix->forms[i];
    return count == CHECK_MIX_SIZE ? -1 : machine_least_cycles(machine, rest, count, mix->helpers);
}

static void add_suspect(suspect_list *suspects, struct suspect suspect)
{
    ARRAY_EACH(known, suspects)
        if (known->form == suspect.form && known->blocker_id == suspect.blocker_id)
            return;
    *ARRAY_PUSH(suspects) = suspect;
}

static void list_suspects(const struct machine *machine, const struct checked_mix *mix,
                          suspect_list *suspects)
{
    TABLE_EACH(form, mix->forms) {
        struct suspect suspect = {*form};
        if (mix->measured < contradiction_share * limit_without(machine, mix, &suspect))
            continue;
        add_suspect(suspects, suspect);
        for (size_t i = 0; i < (*form)->demand_count; i++)
            if ((*form)->demand_blockers[i])
                add_suspect(suspects, (struct suspect){.blocker_id = (*form)->demand_blockers[i]});
    }
}

/* A limit of 0 marks a mix that an earlier conviction explains. */
static void tally(const struct machine *machine, const checked_mixes *mixes, const double *limits,
                  struct suspect *suspect)
{
    suspect->tested = suspect->contradicted = 0;
    ARRAY_EACH(mix, mixes) {
        double limit = contradiction_share * limits[mix - mixes->items];
        double rest = limit > 0 ? limit_without(machine, mix, suspect) : -1;
        if (rest < 0 || rest > limit)
            continue;
        suspect->tested++;
        suspect->contradicted +=
            mix->measured < limit && mix->measured >= contradiction_share * rest;
    }
}

static struct suspect *find_guiltiest(const struct machine *machine, const checked_mixes *mixes,
                                      const double *limits, const suspect_list *suspects)
{
    struct suspect *worst = NULL;
    ARRAY_EACH(suspect, suspects) {
        if (suspect->is_convicted)
            continue;
        tally(machine, mixes, limits, suspect);
        unsigned allowance = suspect->form ? TESTS_PER_CONTRADICTION_OF_A_FORM
                                           : TESTS_PER_CONTRADICTION_OF_A_BLOCKER;
        /* The one that accounts for the most contradictions, and the fewest mixes besides. */
        if (suspect->contradicted >= FEWEST_CONTRADICTIONS &&
            suspect->contradicted * allowance >= suspect->tested &&
            (!worst || (uint64_t)suspect->contradicted * suspect->contradicted * worst->tested >
                           (uint64_t)worst->contradicted * worst->contradicted * suspect->tested))
            worst = suspect;
    }
    return worst;
}

void suspects_find(const struct machine *machine, const checked_mixes *mixes,
                   suspect_list *suspects)
{
    double *limits = memory_allocate(mixes->count + 1, sizeof *limits);
    ARRAY_EACH(mix, mixes) {
        limits[mix - mixes->items] =
            machine_least_cycles(machine, mix->forms, CHECK_MIX_SIZE, mix->helpers);
        if (mix->measured < contradiction_share * limits[mix - mixes->items])
            list_suspects(machine, mix, suspects);
    }
    for (struct suspect *worst; (worst = find_guiltiest(machine, mixes, limits, suspects));) {
        worst->is_convicted = true;
        ARRAY_EACH(mix, mixes)
            if (limit_without(machine, mix, worst) >= 0)
                limits[mix - mixes->items] = 0;
    }
    free(limits);
}
