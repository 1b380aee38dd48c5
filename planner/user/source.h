/* A user's assembly text, split into lines of code and the comments that mean something. */
#pragma once

#include "support/buffer.h"
#include "support/error.h"
#include "support/text.h"

/* Lines count from 1. */
struct source_region {
    char *name; /* may be empty */
    size_t first_line, last_line;
};

struct source_comment {
    char *text;
    size_t line;
};

enum comment_style {
    COMMENTS_GNU, /* #, // and C's; and semicolons if a line starts with one */
    COMMENTS_GNU_AND_SEMICOLON,
    COMMENTS_SEMICOLON, /* and # or // at the start of a line */
    COMMENTS_LISTING,   /* # anywhere; // and semicolons at the start of a line */
};

/* Starts zeroed. */
struct source {
    const char *origin; /* names it in errors */
    text_list lines;    /* every one, without comments and surrounding blanks */
    ARRAY(struct source_region) regions;
    ARRAY(struct source_comment) annotations; /* after LLVM-EXEGESIS- */
    ARRAY(struct source_comment)
    after_semicolons;         /* the comments that follow code and a semicolon */
    size_t preprocessor_line; /* the first #define or #endif, or 0 */
    enum comment_style style;
};

/* Takes any line ends, a byte-order mark and a terminal's colours. Regions are marked as for
 * llvm-mca or OSACA. Free it in any case; after a failure it has the lines so far. */
bool source_read(struct source *source, struct bytes text, const char *origin,
                 enum comment_style style, struct error *error);
/* Whether an annotation is outside every region, or inside this one, which may be NULL. */
bool source_annotation_applies(const struct source *source, const struct source_comment *annotation,
                               const struct source_region *region);
/* Where the word stands in a line, outside its strings and in any letter case; or NULL. */
const char *source_word_in(const char *line, const char *word);
/* The first line that has the word, or 0. */
size_t source_find_word(const struct source *source, const char *word);
void source_free(struct source *source);

/* The characters of symbols and mnemonics. */
bool source_is_word_character(char character);
