/* What `compare` prints and writes about the models in `shown`. */
#pragma once

#include "cli/options.h"

struct compare_output {
    int64_t top;     /* how many findings; 0 for the default */
    int64_t finding; /* the rank whose evidence is wanted, or 0 */
    bool lists_differences;
    const char *baseline, *accepted_path, *reproducer_folder, *html_path;
};

/* Fails if there is a regression, after writing all that was asked for. */
bool compare_output_write(struct database *database, const struct compare_output *output,
                          const struct options *options, struct error *error);
/* Says so if the model did not get the label that it was meant to have. */
void compare_output_mention_label(struct database *database, int64_t model_id, const char *label);
