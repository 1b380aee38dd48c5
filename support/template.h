/* Compiled-in text with holes, written {{name}}. */
#pragma once

#include <stdio.h>

typedef void template_filler(void *context, const char *name, FILE *output);

/* Writes the asset, and calls `fill` at each hole. What it writes is not searched for holes. */
void template_write(FILE *output, const char *asset_path, template_filler *fill, void *context);
