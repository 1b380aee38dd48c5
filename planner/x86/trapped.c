#include "planner/x86/trapped.h"

#include "isa/x86/recognise.h"

const char *trapped_find(const struct target *target, struct bytes code)
{
    for (size_t at = 0, size = 1; at < code.size && size > 0; at += size) {
        const struct catalogue_entry *entry =
            recognise_form((struct bytes){code.data + at, code.size - at}, &size);
        struct subject subject;
        if (!entry)
            continue;
        subject_init(&subject, target, entry->name);
        if (subject_rule(&subject, "trapped"))
            return entry->mnemonic;
    }
    return NULL;
}
