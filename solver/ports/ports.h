/* The port solver: from the jobs of port experiments to the rows of `form_ports` and `port_sets`.
 */
#pragma once

#include "schema/database.h"

/* Brings the run's blockers, port sets and port usage up to date with its finished experiments.
 * Call it inside a transaction. */
void ports_solve(struct database *database, int64_t run_id);
