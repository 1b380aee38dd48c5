#include "collector/meter_choice.h"

#include "support/text.h"

bool meter_choose(struct meter_choice *choice, const char *wanted, const struct core_group *group,
                  struct error *error)
{
    (void)group;
    if (!text_equal(wanted, "auto") && !text_equal(wanted, "clock"))
        return error_set(error, "there is no meter `%s`; use --meter clock", wanted);
    *choice = (struct meter_choice){
        .name = "clock", .reason = "it needs no hardware counters", .request.kind = METER_CLOCK};
    return true;
}
