#include "reports/x86/origin.h"

#include "support/config.h"

#include <string.h>

struct model_origin origin_of_model(const text_list *units)
{
    struct model_origin origin = {.file = ""};
    struct config models = {0};
    config_load_asset(&models, "config/x86/llvm_models.ini");
    ARRAY_EACH(model, &models.sections) {
        if (units->count == 0 || !text_starts_with(units->items[0], config_value(model, "units")))
            continue;
        text_copy(origin.file, sizeof origin.file, model->name);
        text_copy(origin.cpu, sizeof origin.cpu, config_value(model, "cpu"));
        origin.is_of_large_cores = !config_value(model, "cores");
    }
    config_free(&models);
    return origin;
}

const char *origin_of_opcode(const struct form *form)
{
    static const struct {
        const char *category, *file;
    } files[] = {{"VFMA", "X86InstrFMA.td"},
                 {"FMA4", "X86InstrFMA.td"},
                 {"CMOV", "X86InstrCMovSetCC.td"},
                 {"SETCC", "X86InstrCMovSetCC.td"},
                 {"SHIFT", "X86InstrShiftRotate.td"},
                 {"ROTATE", "X86InstrShiftRotate.td"},
                 {"BINARY", "X86InstrArithmetic.td"},
                 {"LOGICAL", "X86InstrArithmetic.td"},
                 {"ADOX_ADCX", "X86InstrArithmetic.td"}};
    if (form->opcode.scheme == SCHEME_EVEX || form_uses_file(form, FILE_MASK))
        return "X86InstrAVX512.td";
    if (form->opcode.scheme == SCHEME_XOP)
        return "X86InstrXOP.td";
    if (form_uses_file(form, FILE_X87))
        return "X86InstrFPStack.td";
    if (form_uses_file(form, FILE_MMX))
        return "X86InstrMMX.td";
    if (form->vector_bits > 0 && !text_matches(form->category, "*FMA*"))
        return "X86InstrSSE.td";
    TABLE_EACH(entry, files)
        if (text_equal(form->category, entry->category))
            return entry->file;
    return "X86InstrMisc.td";
}

bool origin_is_part_of(const char *unit, const char *other)
{
    static const struct {
        const char *inner, *outer;
    } nestings[] = {{"Zn?Load", "Zn?LSU"}, {"Zn?Store", "Zn?LSU"}, {"Zn?FPSt", "Zn?FP*45"}};
    TABLE_EACH(nesting, nestings)
        if (text_matches(unit, nesting->inner) && text_matches(other, nesting->outer))
            return true;
    return false;
}

bool origin_is_masked(const struct form *form)
{
    for (size_t i = 0; i < form->operand_count; i++)
        if (form->operands[i].field == FIELD_MASK)
            return true;
    return false;
}

int origin_family_length(const char *mnemonic)
{
    static const struct {
        const char *pattern;
        int type_length;
    } families[] = {{"*ps", 2}, {"*pd", 2}, {"*ph", 2}, {"vp*", 1},
                    {"*ss", 2}, {"*sd", 2}, {"*sh", 2}};
    TABLE_EACH(family, families)
        if (text_matches(mnemonic, family->pattern))
            return (int)strlen(mnemonic) - family->type_length;
    return (int)strlen(mnemonic);
}

const char *origin_false_dependency_flag(const char *mnemonic)
{
    static const struct {
        const char *mnemonics, *flag;
    } flags[] = {{"popcnt", "false-deps-popcnt"},      {"?zcnt", "false-deps-lzcnt-tzcnt"},
                 {"vf*mulc?h", "false-deps-mulc"},     {"vperm?", "false-deps-perm"},
                 {"vpermp?", "false-deps-perm"},       {"vrange??", "false-deps-range"},
                 {"vgetmant??", "false-deps-getmant"}, {"vpmullq", "false-deps-mullq"}};
    TABLE_EACH(entry, flags)
        if (text_matches(mnemonic, entry->mnemonics))
            return entry->flag;
    return NULL;
}
