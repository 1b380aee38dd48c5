/* Reads CSV, with libcsv. */
#pragma once

#include "support/buffer.h"
#include "support/text.h"

typedef void csv_row_reader(void *context, const text_list *cells);

/* Calls `read` for each row that is not blank. False if the quoting is malformed. */
bool csv_table_read(struct bytes text, char separator, csv_row_reader *read, void *context);
