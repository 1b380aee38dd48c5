/* Which kind of vector unit an instruction runs on, as the facts about bypass delays name them. */
#pragma once

#include "isa/x86/form.h"
#include "machine/loop.h"

enum domain domain_of(const struct form *form);
