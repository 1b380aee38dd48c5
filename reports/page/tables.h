/* Query results as compact JSON that is safe inside a <script> element. data.js reads it.
 *
 * A table is its column names and then its rows, each an array. Every text is stored once, in a
 * list that ends the data, and a cell holds its index as a string. Reals keep three decimals. */
#pragma once

#include "schema/query.h"
#include "support/lookup.h"

#include <stdio.h>

/* Set `output` and zero the rest. */
struct page_tables {
    FILE *output;
    struct lookup texts, instructions;
    struct buffer quoted_texts, line;
};

/* Writes a member of the data object. A column named `code` is machine code, and becomes an array
 * of lines; one named `samples` is whole numbers with commas, and becomes an array of them. */
void page_tables_add_query(struct page_tables *tables, const char *name, struct query *rows);
/* The same for rows from elsewhere. */
void page_tables_begin(struct page_tables *tables, const char *name, struct values columns);
void page_tables_add_row(struct page_tables *tables, struct values cells);
void page_tables_end(struct page_tables *tables);
/* Writes the last member, the texts, and frees everything. */
void page_tables_finish(struct page_tables *tables);
