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
                          enum format format, struct error *error);
