/* Folders of files that the program itself makes. */
#pragma once

#include "support/buffer.h"
#include "support/error.h"

#include <limits.h>

struct path {
    char text[PATH_MAX];
};

/* One that is too long comes back empty, and so names no file. */
struct path path_join(const char *folder, const char *name);
bool path_exists(const char *folder, const char *name);
/* With its parents, for the user alone. One that is there already is no failure. */
bool folder_make(const char *folder, struct error *error);
/* Makes or replaces a file, and the folders that lead to it. */
bool folder_write(const char *folder, const char *name, struct bytes content, struct error *error);
/* With all that it holds. Links are not followed. */
void folder_remove(const char *folder);
