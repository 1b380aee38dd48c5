#include "isa/x86/recognise.h"

#include <stdio.h>
#include <string.h>

static const struct catalogue_entry *find_form(const struct form *form)
{
    if (form->opcode.scheme != SCHEME_EVEX)
        return catalogue_find(form->name);
    char marked[FORM_NAME_SIZE + sizeof "{evex} "];
    snprintf(marked, sizeof marked, "{evex} %s", form->name);
    const struct catalogue_entry *twin = catalogue_find(marked);
    return twin ? twin : catalogue_find(form->name);
}

const struct catalogue_entry *recognise_form(struct bytes code, size_t *size)
{
    struct form form;
    *size = form_decode(&form, code);
    return *size > 0 ? find_form(&form) : NULL;
}

const struct catalogue_entry *recognise_nearest_form(const struct form *decoded)
{
    const struct catalogue_entry *entry = find_form(decoded);
    const char *shape = strstr(decoded->name, " [");
    if (entry || !shape || !decoded->shape)
        return entry;
    /* Every form of lea names a shape, and only those without a base can be missing. */
    const char *other = strcmp(decoded->mnemonic, "lea") != 0 ? ""
                        : decoded->shape & SHAPE_INDEX        ? " [index*scale+disp32]"
                                                              : " [base+disp32]";
    struct form plain = *decoded;
    snprintf(plain.name, sizeof plain.name, "%.*s%s%s", (int)(shape - decoded->name), decoded->name,
             other, strchr(shape, ']') + 1);
    return find_form(&plain);
}
