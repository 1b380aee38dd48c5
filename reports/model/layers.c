#include "reports/model/layers.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

static const double no_load = 0.01;

/* What precedes the number, which for a port past the tenth is a letter, as in pA. */
static size_t stem_length(const char *name)
{
    size_t length = strlen(name);
    if (length == 2 && name[0] == 'p')
        return 1;
    while (length > 0 && isdigit((unsigned char)name[length - 1]))
        length--;
    return length;
}

bool layer_peel(const text_list *names, double *loads, struct layer *layer)
{
    size_t count = MIN(names->count, LAYER_MOST_MEMBERS);
    const char *first = NULL;
    double least = INFINITY;
    *layer = (struct layer){0};
    for (size_t i = 0; i < count; i++) {
        const char *name = names->items[i];
        if (loads[i] < no_load)
            continue;
        first = first ? first : name;
        if (stem_length(name) == stem_length(first) && !strncmp(name, first, stem_length(first))) {
            layer->members |= UINT64_C(1) << i;
            least = fmin(least, loads[i]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (layer->members >> i & 1) {
            loads[i] -= least;
            layer->total += least;
        }
    }
    return first != NULL;
}
