/* The machine code of an ELF object, program or library, as it stands in the file. */
#pragma once

#include "support/buffer.h"
#include "support/error.h"
#include "support/memory.h"

struct elf_code {
    struct Elf *elf;
    int machine;                  /* such as EM_X86_64 */
    ARRAY(struct bytes) sections; /* mapped, so only what is looked at is read */
};

/* Whether it is a regular file that starts as ELF does. */
bool elf_code_is_there(const char *path);
/* Close it even after a failure. */
bool elf_code_open(struct elf_code *code, const char *path, struct error *error);
void elf_code_close(struct elf_code *code);
