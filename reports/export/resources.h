/* A stored model's resources, by the names that its TableGen file has. */
#pragma once

#include "reports/model/layers.h"
#include "schema/database.h"
#include "support/buffer.h"

#include <stdio.h>

struct resources {
    text_list units;
    text_list group_names;
    set_list groups;     /* in step with their names */
    size_t model_groups; /* those after these are ours, and need defining */
};

void resources_load(struct resources *resources, struct database *database, int64_t model_id);
/* Appends the name of the unit, resource or group that has these members. */
void resources_append_name(struct resources *resources, struct buffer *text, uint64_t members);
/* All the units of any resource that has some among `members`: TableGen cannot name a part. */
uint64_t resources_widen(const struct resources *resources, uint64_t members);
/* Takes off each resource what the model charges it by itself, for a resource inside it. */
void resources_drop_implied(const struct resources *resources, struct layers *layers);
/* The model's own definitions, as a stub target needs them; and the groups that it lacks. */
void resources_write_stub(const struct resources *resources, FILE *output);
void resources_write_added(const struct resources *resources, FILE *output);
void resources_free(struct resources *resources);
