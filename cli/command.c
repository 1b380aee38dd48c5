#include "cli/command.h"

#include <stdio.h>
#include <stdlib.h>

int command_finish(bool ok, const struct error *error)
{
    struct error output_error;
    if (ok && (fflush(stdout) != 0 || ferror(stdout))) {
        ok = error_set_errno(&output_error, "cannot write the output");
        error = &output_error;
    }
    if (!ok)
        fprintf(stderr, "opsweep: %s\n", error->message);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

int command_refuse(const struct error *error)
{
    command_finish(false, error);
    return EXIT_USAGE;
}
