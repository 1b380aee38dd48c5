#include "reports/analysis/x86/domains.h"

#include "support/text.h"

/* The first that a mnemonic starts with counts, after any `v`. */
static const struct {
    const char *stem;
    enum domain domain;
} stems[] = {
    {"add", DOMAIN_FLOAT_ADD},
    {"sub", DOMAIN_FLOAT_ADD},
    {"mul", DOMAIN_FLOAT_MULTIPLY},
    {"fm", DOMAIN_FLOAT_MULTIPLY},
    {"fnm", DOMAIN_FLOAT_MULTIPLY},
    {"div", DOMAIN_FLOAT_MULTIPLY},
    {"sqrt", DOMAIN_FLOAT_MULTIPLY},
    {"and", DOMAIN_LOGIC},
    {"or", DOMAIN_LOGIC},
    {"xor", DOMAIN_LOGIC},
    {"blend", DOMAIN_LOGIC},
    {"shuf", DOMAIN_SHUFFLE},
    {"unpck", DOMAIN_SHUFFLE},
    {"perm", DOMAIN_SHUFFLE},
    {"pshuf", DOMAIN_SHUFFLE},
    {"punpck", DOMAIN_SHUFFLE},
    {"palignr", DOMAIN_SHUFFLE},
    {"pack", DOMAIN_SHUFFLE},
    {"pmul", DOMAIN_INTEGER_MULTIPLY},
    {"pmadd", DOMAIN_INTEGER_MULTIPLY},
    {"p", DOMAIN_INTEGER},
};

enum domain domain_of(const struct form *form)
{
    const char *mnemonic = form->mnemonic + (form->mnemonic[0] == 'v');
    if (form->vector_bits > 0)
        TABLE_EACH(row, stems)
            if (text_starts_with(mnemonic, row->stem))
                return row->domain;
    return DOMAIN_NONE;
}
