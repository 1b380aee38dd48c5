/* Lists of numbers such as "0-3,8", as the kernel writes sets of CPUs. */
#pragma once

#include "support/buffer.h"
#include "support/error.h"

#include <sched.h>

bool cpu_list_parse(const char *text, cpu_set_t *set, struct error *error);
/* In the form that cpu_list_parse reads. */
void cpu_list_append(struct buffer *text, const cpu_set_t *set);
