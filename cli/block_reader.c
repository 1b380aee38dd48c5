#include "cli/block_reader.h"

bool block_reader_open(struct block_reader *reader, const char *path, struct error *error)
{
    bool is_stdin = text_equal(path, "-");
    *reader = (struct block_reader){.name = is_stdin ? "stdin" : path,
                                    .file.stream = is_stdin ? stdin : fopen(path, "rbe")};
    return reader->file.stream || error_set_errno(error, "cannot open %s", path);
}

bool block_reader_next(struct block_reader *reader, struct error *error)
{
    struct block_row *row = &reader->row;
    while ((reader->has_row = block_file_next(&reader->file, row)) && row->is_title)
        block_reader_report(reader, "not hexadecimal, so taken for a title");
    return reader->has_row || !row->is_bad ||
           error_set(error, "%s: %s", reader->name, row->error.message);
}

void block_reader_report(const struct block_reader *reader, const char *message)
{
    struct buffer line = {0};
    buffer_append_printable(&line, message);
    fprintf(stderr, "opsweep: %s:%zu: %s\n", reader->name, reader->row.line, buffer_text(&line));
    buffer_free(&line);
}

void block_reader_close(struct block_reader *reader)
{
    if (reader->file.stream && reader->file.stream != stdin)
        fclose(reader->file.stream);
    block_file_free(&reader->file, &reader->row);
}
