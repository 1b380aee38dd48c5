/* Lists of event names, as --events takes them. */
#pragma once

#include "support/text.h"

/* Adds the names between commas. The commas within `pmu/term,term/` belong to the name. */
void event_list_split(text_list *names, const char *text);
