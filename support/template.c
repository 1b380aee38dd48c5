#include "support/template.h"

#include "support/asset.h"

#include <stdlib.h>
#include <string.h>

void template_write(FILE *output, const char *asset_path, template_filler *fill, void *context)
{
    const char *rest = asset_get(asset_path)->data;
    for (const char *open, *close; (open = strstr(rest, "{{")) && (close = strstr(open, "}}"));
         rest = close + 2) {
        fwrite(rest, 1, (size_t)(open - rest), output);
        char *name = strndup(open + 2, (size_t)(close - open) - 2);
        fill(context, name, output);
        free(name);
    }
    fputs(rest, output);
}
