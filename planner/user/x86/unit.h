/* One input and the set-up code, assembled where need be, and linked with each other. */
#pragma once

#include "planner/user/x86/image.h"
#include "planner/user/x86/text/assembly.h"

enum unit_kind {
    UNIT_TEXT,
    UNIT_LISTING,
    UNIT_BYTES,
    UNIT_ELF,
};

/* Starts zeroed. It points into the input, and is to be freed in any case. */
struct unit {
    const struct user_options *options;
    const char *origin; /* NULL for bytes, since the caller knows where they are from */
    bool is_file;
    enum unit_kind kind;
    struct assembly body, setup;
    struct linker linker;
    struct stretch setup_code;
    text_list names; /* of the symbols that were in disguise */
};

bool unit_read(struct unit *unit, struct bytes input, const char *origin, bool is_file,
               const struct user_options *options, struct error *error);
bool unit_read_code(struct unit *unit, struct bytes code, const struct user_options *options,
                    struct error *error);
const struct binary *unit_binary(const struct unit *unit);
/* Puts the origin, and the line unless it is 0, before the message. Returns false. */
bool unit_blame(const struct unit *unit, size_t line, struct error *error);
/* Fails if the request's code depends on a symbol or a line that has no meaning. Otherwise adds
 * notes for what it was given in place of the symbols that the input lacks. */
bool unit_check_uses(const struct unit *unit, const struct image *image,
                     const struct image_request *request, bool is_function, text_list *notes,
                     struct error *error);
void unit_free(struct unit *unit);
