#include "isa/x86/recognise.h"

#include <stdio.h>

const struct catalogue_entry *recognise_form(struct bytes code, size_t *size)
{
    struct form form;
    *size = form_decode(&form, code);
    if (*size == 0)
        return NULL;
    char marked[FORM_NAME_SIZE + sizeof "{evex} "];
    snprintf(marked, sizeof marked, "{evex} %s", form.name);
    const struct catalogue_entry *twin =
        form.opcode.scheme == SCHEME_EVEX ? catalogue_find(marked) : NULL;
    return twin ? twin : catalogue_find(form.name);
}
