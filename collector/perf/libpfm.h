/* libpfm4's event names. It has a file to itself because its perf header clashes with Linux's. */
#pragma once

#include "collector/perf/request.h"
#include "support/error.h"

/* `*is_foreign` says that the name, such as skx::uops_issued:any, is for another model of CPU than
 * the one that libpfm found here. Call it from one thread only. */
bool libpfm_encode(const char *name, struct counter *counter, bool *is_foreign,
                   struct error *error);
