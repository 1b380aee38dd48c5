#include "machine/form.h"

#include "support/text.h"

#include <math.h>
#include <string.h>

struct end_name end_name_of(const char *text)
{
    struct end_name name = {{0}};
    memcpy(name.text, text, strnlen(text, sizeof name.text - 1));
    return name;
}

enum data_class data_class_named(const char *name)
{
    static const char *const names[DATA_CLASS_COUNT] = {
        "ordinary",         "small", "large", "paced", "subnormal", "same-register",
        "false-dependency", "imm=0", "imm=1", "imm=2", "cl=0",      "cl=1"};
    enum data_class data = 0;
    while (data < DATA_CLASS_COUNT && !text_equal(names[data], name))
        data++;
    return data;
}

const struct form_latency *machine_form_latency(const struct machine_form *form,
                                                const struct end_name *source,
                                                const struct end_name *destination,
                                                enum data_class data)
{
    bool has_stand_in = data != DATA_FALSE_DEPENDENCY && data != DATA_SAME_REGISTER;
    const struct form_latency *best = NULL;
    ARRAY_EACH(row, &form->latencies) {
        if (memcmp(&row->source, source, sizeof *source) != 0 ||
            memcmp(&row->destination, destination, sizeof *destination) != 0)
            continue;
        if (row->data == data)
            return row;
        if (has_stand_in && row->data <= DATA_LARGE && (!best || row->data < best->data))
            best = row;
    }
    return best;
}

double machine_form_throughput(const struct machine_form *form, enum data_class data)
{
    return data == DATA_ORDINARY || isnan(form->throughputs[data]) ? form->throughput
                                                                   : form->throughputs[data];
}
