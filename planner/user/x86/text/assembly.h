/* A user's text in any dialect, made into an ELF object. */
#pragma once

#include "planner/user/x86/text/assembler.h"

/* Takes a rejection's position. A call to it stands in place of that statement. */
#define REJECTED_SYMBOL OWN_PREFIX "rejected_%zu"

struct assembly_request {
    struct bytes text;
    const char *origin;
    bool is_file;
    enum assembly_syntax syntax;
    const char *constants; /* .set directives that go before text for GNU as, or NULL */
};

/* Starts zeroed. */
struct assembly {
    struct source source;
    enum dialect dialect;
    enum assembly_syntax syntax;
    struct buffer object;
    /* Instructions that did not assemble, which matters only if they are to run. */
    rejections rejected;
    struct error rejected_error;
    bool guessed_comments; /* it assembles only with semicolons as comments */
};

/* Free it in any case. */
bool assembly_read(struct assembly *assembly, const struct assembly_request *request,
                   struct error *error);
/* The first step of that: the text for GNU as, or for the dialect's own assembler. */
bool assembly_translate(struct assembly *assembly, const struct assembly_request *request,
                        statements *code, struct error *error);
void assembly_free(struct assembly *assembly);
