#include "planner/user/x86/text/strangers.h"

#include "planner/user/x86/text/statements.h"

#include <string.h>

const char *strangers_name_file(struct bytes file)
{
    static const char *const kinds[][2] = {
        {"!<arch>\n", "is an archive; take the object out of it with `ar x`"},
        {"\x64\x86", "is a COFF object; give its assembly, or the output of `llvm-objdump -dr`"},
        {"MZ\x90", "is a Windows program; give its assembly, or the output of `llvm-objdump -d`"},
        {"MZx", "is a Windows program; give its assembly, or the output of `llvm-objdump -d`"},
        {"\xcf\xfa\xed\xfe",
         "is a Mach-O file; give its assembly, or the output of `llvm-objdump -d`"},
        {"BC\xc0\xde", "is LLVM bitcode; build it without -flto"},
    };
    TABLE_EACH(kind, kinds)
        if (file.size >= strlen((*kind)[0]) &&
            memcmp(file.data, (*kind)[0], strlen((*kind)[0])) == 0)
            return (*kind)[1];
    return NULL;
}

bool strangers_is_32_bit(const struct source *source)
{
    static const char *const wide[] = {"rax", "rbx", "rcx", "rdx", "rsi",
                                       "rdi", "rbp", "rsp", "rip"};
    bool uses_stack = false;
    bool returns = false;
    ARRAY_EACH(line, &source->lines) {
        uses_stack |= strcasestr(*line, "(%esp") || strcasestr(*line, "[esp") ||
                      statement_starts_with(*line, "pushl popl");
        returns |= statement_starts_with(*line, "ret retl");
    }
    TABLE_EACH(name, wide)
        if (!uses_stack || !returns || source_find_word(source, *name))
            return false;
    return true;
}

const char *strangers_name_text(const struct source *source)
{
    ARRAY_EACH(line, &source->lines) {
        if (statement_starts_with(*line, "ldr ldrb stp ldp adrp cbz b.ne addi addiw sd"))
            return "seems to be for another kind of CPU, and only x86-64 code can be measured";
        if (text_matches(*line, "*(*)*{*") || text_matches(*line, "*return *;*"))
            return "seems to be source code; compile it, and give the object or the output of -S";
    }
    return NULL;
}
