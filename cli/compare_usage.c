#include "cli/compare_usage.h"

#include "cli/block_reader.h"
#include "reports/usage/usage.h"
#include "support/elf_code.h"

#include <math.h>
#include <string.h>

static bool add_blocks(struct census *census, const char *path, struct error *error)
{
    struct block_reader reader;
    size_t bad_rows = 0;
    bool ok = block_reader_open(&reader, path, error);
    while (ok && (ok = block_reader_next(&reader, error)) && reader.has_row) {
        const struct block_row *row = &reader.row;
        if (!row->is_bad)
            census_add_block(census, buffer_bytes(&row->code),
                             isnan(row->frequency) ? 1 : row->frequency);
        else if (bad_rows++ == 0)
            block_reader_report(&reader, row->error.message);
    }
    if (bad_rows > 1)
        fprintf(stderr, "opsweep: %zu rows of %s were left out\n", bad_rows, path);
    block_reader_close(&reader);
    return ok;
}

static bool add_file(struct census *all, const char *path, struct error *error)
{
    struct census census = {0};
    bool ok = elf_code_is_there(path) ? usage_add_program(&census, path, error)
                                      : add_blocks(&census, path, error);
    if (ok && !(census.total > 0 && isfinite(census.total)))
        ok = error_set(error,
                       "%s has no instructions to rank by; --rank-by takes an ELF object, program "
                       "or library with its section headers, or rows of `hex,frequency`",
                       path);
    if (ok)
        census_add_shares(all, &census);
    census_free(&census);
    return ok;
}

/* Only the files' own names are kept, since the comparison may be sent to others. */
bool compare_usage_read(struct compare_usage *usage, const text_list *paths, struct error *error)
{
    if (paths->count == 0)
        buffer_append_text(&usage->name, "the installed programs");
    ARRAY_EACH(path, paths) {
        if (!add_file(&usage->census, *path, error))
            return false;
        buffer_printf(&usage->name, "%s%s", usage->name.size > 0 ? " and " : "", basename(*path));
    }
    return true;
}

void compare_usage_free(struct compare_usage *usage)
{
    census_free(&usage->census);
    buffer_free(&usage->name);
}
