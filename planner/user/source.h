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

struct source_annotation {
    char *text; /* after LLVM-EXEGESIS- */
    size_t line;
};

/* Starts zeroed. */
struct source {
    const char *origin; /* names it in errors */
    text_list lines;    /* every one, without comments and surrounding blanks */
    ARRAY(struct source_region) regions;
    ARRAY(struct source_annotation) annotations;
    bool has_semicolon_comments;
};

/* Takes #, // and C comments, any line ends, and a byte-order mark. A semicolon starts a comment if
 * a line starts with one, or if `has_semicolon_comments` is set already. Free it in any case. */
bool source_read(struct source *source, struct bytes text, const char *origin, struct error *error);
/* Whether an annotation is outside every region, or inside this one, which may be NULL. */
bool source_annotation_applies(const struct source *source,
                               const struct source_annotation *annotation,
                               const struct source_region *region);
/* The first line that has the word, or 0. */
size_t source_find_word(const struct source *source, const char *word);
void source_free(struct source *source);

/* The characters of symbols and mnemonics. */
bool source_is_word_character(char character);
