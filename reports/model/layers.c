#include "reports/model/layers.h"

#include "machine/ports.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

enum {
    MOST_TRIES = 300,
    MOST_KNOWN_LAYERS = 12,
};

static const double no_load = 0.01;

struct search {
    struct layers *layers;
    const text_list *names;
    const set_list *known;
    size_t count; /* of names */
    double loads[LAYER_MOST_MEMBERS];
    int tries_left;
};

uint64_t layers_members(const text_list *names, const char *list)
{
    uint64_t members = 0;
    text_list wanted = {0};
    text_list_split(&wanted, list, ",");
    for (size_t i = 0; i < MIN(names->count, LAYER_MOST_MEMBERS); i++)
        ARRAY_EACH(name, &wanted)
            if (text_starts_with(names->items[i], *name) &&
                strchr(".", names->items[i][strlen(*name)]))
                members |= UINT64_C(1) << i;
    text_list_free(&wanted);
    return members;
}

size_t layers_stem_length(const char *name)
{
    struct port port;
    if (port_parse(name, &port))
        return strlen(port.unit);
    size_t length = strlen(name);
    while (length > 0 && isdigit((unsigned char)name[length - 1]))
        length--;
    return length;
}

bool layers_share_stem(const char *left, const char *right)
{
    size_t length = layers_stem_length(left);
    return strncmp(left, right, length) == 0 && layers_stem_length(right) == length;
}

static uint64_t loaded_with_stem(const struct search *search, size_t first)
{
    uint64_t members = 0;
    for (size_t i = 0; i < search->count; i++)
        if (search->loads[i] >= no_load &&
            layers_share_stem(search->names->items[first], search->names->items[i]))
            members |= UINT64_C(1) << i;
    return members;
}

/* The most that can be taken evenly off a set. */
static double room_in(const struct search *search, uint64_t members)
{
    double least = INFINITY;
    for (size_t i = 0; i < search->count; i++)
        least = members >> i & 1 ? fmin(least, search->loads[i]) : least;
    return least * __builtin_popcountll(members);
}

static void take(struct search *search, uint64_t members, double total)
{
    for (size_t i = 0; i < search->count; i++)
        search->loads[i] -= members >> i & 1 ? total / __builtin_popcountll(members) : 0;
}

static bool fit_known(struct search *search, size_t depth);

static bool fit_set(struct search *search, uint64_t members, size_t depth)
{
    for (int total = (int)(room_in(search, members) + 0.05); total > 0 && search->tries_left-- > 0;
         total--) {
        take(search, members, total);
        search->layers->items[search->layers->count++] = (struct layer){members, total};
        if (fit_known(search, depth + 1))
            return true;
        search->layers->count--;
        take(search, members, -total);
    }
    return false;
}

/* The least loaded name is in the fewest layers, so trying its sets first ends the search soonest.
 */
static bool fit_known(struct search *search, size_t depth)
{
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < search->count; i++)
        if (search->loads[i] >= no_load &&
            (least == SIZE_MAX || search->loads[i] < search->loads[least]))
            least = i;
    if (least == SIZE_MAX || depth == MOST_KNOWN_LAYERS)
        return least == SIZE_MAX;
    ARRAY_EACH(set, search->known)
        if (*set >> least & 1 && fit_set(search, *set, depth))
            return true;
    bool is_of_resource = strchr(search->names->items[least], '.') != NULL;
    return fit_set(search, is_of_resource ? loaded_with_stem(search, least) : UINT64_C(1) << least,
                   depth);
}

void layers_split(struct layers *layers, const text_list *names, const set_list *known,
                  const double *loads)
{
    struct search search = {layers, names, known, MIN(names->count, LAYER_MOST_MEMBERS),
                            .tries_left = MOST_TRIES};
    memcpy(search.loads, loads, search.count * sizeof *loads);
    if (layers->count > LAYER_MOST_MEMBERS || fit_known(&search, 0))
        return;
    for (size_t first = 0; first < search.count; first++) {
        while (search.loads[first] >= no_load && layers->count < COUNT_OF(layers->items)) {
            uint64_t members = loaded_with_stem(&search, first);
            double total = room_in(&search, members);
            take(&search, members, total);
            layers->items[layers->count++] = (struct layer){members, total};
        }
    }
}
