/* A listing has none of the data that its code refers to. */
#pragma once

#include "planner/user/x86/loop.h"

/* Points operands that are relative to rip at scratch memory, in the called functions too. */
void listing_data_supply(const struct binary *binary, struct loop_request request,
                         text_list *notes);
