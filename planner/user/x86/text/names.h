/* Symbols that GNU as cannot spell, such as demangled ones, go through it in disguise. */
#pragma once

#include "support/buffer.h"

/* Symbols of our own making start with this, or with .L and this. */
#define OWN_PREFIX "__opsweep_"
#define DISGUISE OWN_PREFIX "x"

void names_append_disguised(struct buffer *text, const char *name, size_t length);
/* Appends the name that a symbol stands for. False if it is no disguise. */
bool names_reveal(struct buffer *name, const char *symbol);
/* Whether the text has something that only a demangled name has. */
bool names_is_demangled(const char *text);
/* Appends a line with its quoted and demangled names in disguise. */
void names_disguise_line(struct buffer *text, const char *line);
void names_disguise_quoted(struct buffer *text, const char *line);
/* The same for the words with an @ or a ?, and for those that start with any of `starts`. */
void names_disguise_decorated(struct buffer *text, const char *line, const char *starts);
