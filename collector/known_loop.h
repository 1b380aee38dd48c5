/* The loop on which a PMU must prove itself. Each ISA implements this in its folder. */
#pragma once

#include "collector/perf/loop.h"

struct counted_loop known_loop(void);
