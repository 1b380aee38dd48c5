/* The results, and every stored comparison of them, as one HTML file that works offline. */
#pragma once

#include "schema/database.h"

#include <stdio.h>

struct page {
    struct database *database; /* with `scope` chosen */
    int64_t model_id;          /* at whose findings it opens; 0 for the forms */
    bool shows_host;
};

bool page_write(FILE *output, struct page *page, struct error *error);
