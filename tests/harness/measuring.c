#include "tests/harness/measuring.h"

#include <string.h>

double measure_and_check(const char *file, int line, const char *const *arguments)
{
    static const char key[] = "\"cycles\":";
    const char *command[32] = {OPSWEEP_PROGRAM, "measure", "--rounds", "1", "--format", "json"};
    for (size_t i = 6; *arguments && i + 1 < COUNT_OF(command); i++)
        command[i] = *arguments++;
    const struct program *program = test_run(command, "");
    test_check(program->exit_status == 0, file, line, "%s", buffer_text(&program->errors));
    const char *cycles = strstr(buffer_text(&program->output), key);
    return cycles ? strtod(cycles + strlen(key), NULL) : 0;
}
