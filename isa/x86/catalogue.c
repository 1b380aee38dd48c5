#include "isa/x86/catalogue.h"

#include "support/memory.h"
#include "support/text.h"

#include <stdio.h>
#include <string.h>

static int compare_with_entry(const void *name, const void *entry)
{
    return strcmp(name, ((const struct catalogue_entry *)entry)->name);
}

const struct catalogue_entry *catalogue_find(const char *name)
{
    return bsearch(name, catalogue_entries, catalogue_size, sizeof catalogue_entries[0],
                   compare_with_entry);
}

struct bytes catalogue_encoding(const struct catalogue_entry *entry)
{
    return (struct bytes){entry->encoding, entry->size};
}

void catalogue_decode(const struct catalogue_entry *entry, struct form *form)
{
    form_decode(form, catalogue_encoding(entry));
    text_copy(form->name, sizeof form->name, entry->name);
}

const struct form *catalogue_form(const char *name)
{
    static struct form **decoded;
    const struct catalogue_entry *entry = catalogue_find(name);
    if (!entry) {
        fprintf(stderr, "opsweep: internal error: there is no form `%s`\n", name);
        abort();
    }
    if (!decoded)
        decoded = memory_allocate(catalogue_size, sizeof(struct form *));
    struct form **form = &decoded[entry - catalogue_entries];
    if (!*form) {
        *form = memory_allocate(1, sizeof **form);
        catalogue_decode(entry, *form);
    }
    return *form;
}
