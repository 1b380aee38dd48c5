/* Runs an assembler on a user's text, within limits and unable to open files. */
#pragma once

#include "planner/user/x86/text/dialect.h"
#include "planner/user/x86/text/names.h"

/* Each takes the region's position, and gives the label that marks it. NASM's have ..@ before that.
 */
#define REGION_BEGIN_LABEL OWN_PREFIX "begin_%zu"
#define REGION_END_LABEL OWN_PREFIX "end_%zu"

/* A statement that the assembler would not take. */
struct rejection {
    size_t statement; /* its position, or SIZE_MAX */
    char *message;    /* with the user's file and line */
};

typedef ARRAY(struct rejection) rejections;

/* Appends an ELF object. For Mach-O and COFF it appends llvm-mc's printing of the text instead, and
 * for any other dialect but NASM's the code must be ready for GNU as. `rejected` may be NULL. */
bool assembler_run(const struct source *source, const statements *code, enum dialect dialect,
                   struct buffer *output, rejections *rejected, struct error *error);
void rejections_free(rejections *list);
