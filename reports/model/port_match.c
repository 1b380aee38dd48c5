#include "reports/model/port_match.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* Evidence from about this many forms counts half. */
static const double few_forms = 10;
static const double name_bonus = 0.2;
static const double least_likeness = 0.5;

void port_match_open(struct port_match *match, const text_list *units)
{
    *match = (struct port_match){
        .units = units,
        .unit_uses = memory_allocate(units->count + 1, sizeof(double)),
        .shared_uses = memory_allocate(MOST_PORTS * (units->count + 1), sizeof(double))};
}

size_t port_match_index(struct port_match *match, const char *port)
{
    size_t index = 0;
    while (index < match->ports.count && !text_equal(match->ports.items[index], port))
        index++;
    if (index == match->ports.count && index < MOST_PORTS)
        text_list_add(&match->ports, port);
    return index;
}

void port_match_add(struct port_match *match, const double *measured, const double *modelled)
{
    size_t unit_count = match->units->count;
    for (size_t unit = 0; unit < unit_count; unit++)
        match->unit_uses[unit] += modelled[unit] > 0;
    for (size_t port = 0; port < match->ports.count; port++) {
        match->port_uses[port] += measured[port] > 0;
        for (size_t unit = 0; unit < unit_count && measured[port] > 0; unit++)
            match->shared_uses[port * unit_count + unit] += modelled[unit] > 0;
    }
}

/* A port is letters and one hexadecimal digit; a unit ends with a word and a decimal number. */
static bool names_agree(const char *port, const char *unit)
{
    static const struct {
        const char *letters, *word;
    } spellings[] = {{"p", "Port"}, {"FP", "FPU"}, {"LD", "Load."}, {"ST", "Store."}};
    size_t letters = strlen(port) - (*port != 0);
    size_t stem = strlen(unit);
    while (stem > 0 && isdigit((unsigned char)unit[stem - 1]))
        stem--;
    if (!unit[stem] || letters == 0 || !isxdigit((unsigned char)port[letters]) ||
        strtol(unit + stem, NULL, 10) != strtol(port + letters, NULL, 16))
        return false;
    if (stem >= letters && strncmp(unit + stem - letters, port, letters) == 0)
        return true;
    TABLE_EACH(spelling, spellings) {
        size_t length = strlen(spelling->word);
        if (strlen(spelling->letters) == letters && text_starts_with(port, spelling->letters) &&
            stem >= length && text_starts_with(unit + stem - length, spelling->word))
            return true;
    }
    return false;
}

/* 0 for a pair that must not be made. */
static double score(const struct port_match *match, size_t port, size_t unit)
{
    double likeness = match->shared_uses[port * match->units->count + unit] /
                      (sqrt(match->port_uses[port] * match->unit_uses[unit]) + few_forms);
    if (names_agree(match->ports.items[port], match->units->items[unit]))
        return likeness + name_bonus;
    return likeness >= least_likeness ? likeness : 0;
}

static bool is_taken(const struct port_match *match, size_t unit)
{
    for (size_t port = 0; port < match->ports.count; port++)
        if (match->unit_of[port] == (int)unit)
            return true;
    return false;
}

static bool pair_the_best(struct port_match *match)
{
    double best = 0;
    size_t best_port = 0;
    size_t best_unit = 0;
    for (size_t port = 0; port < match->ports.count; port++) {
        for (size_t unit = 0; unit < match->units->count; unit++) {
            if (match->unit_of[port] != NO_UNIT || is_taken(match, unit) ||
                score(match, port, unit) <= best)
                continue;
            best = score(match, port, unit);
            best_port = port;
            best_unit = unit;
        }
    }
    if (best > 0)
        match->unit_of[best_port] = (int)best_unit;
    return best > 0;
}

void port_match_solve(struct port_match *match)
{
    TABLE_EACH(unit, match->unit_of)
        *unit = NO_UNIT;
    while (pair_the_best(match))
        continue;
}

void port_match_close(struct port_match *match)
{
    text_list_free(&match->ports);
    free(match->unit_uses);
    free(match->shared_uses);
}
