/* Measured ports against a model's resources. */
#pragma once

#include "reports/model/layers.h"
#include "reports/model/port_match.h"
#include "reports/model/subjects.h"

struct port_cycles {
    double on_ports[MOST_PORTS];
    struct layers sets;
    double held; /* for which a unit that is not pipelined, such as a divider, is busy; or 0 */
};

/* A form's cycles on each of the match's ports. False if they are not known. */
bool ports_load(struct database *database, struct port_match *match, int64_t form_id,
                struct port_cycles *measured);
/* Opens the match, and solves it with the subjects as evidence. */
void ports_match(struct port_match *match, const struct subjects *subjects,
                 struct database *database, const struct mca *mca, int64_t cpu);
/* Fills the temporary table `port_differences`. */
void ports_compare(struct port_match *match, const struct subjects *subjects,
                   struct database *database, const struct mca *mca, int64_t cpu);
/* Stores the model's resources, with the ports that they stand for. */
void ports_store(const struct port_match *match, struct database *database, const struct mca *mca,
                 int64_t model_id);
