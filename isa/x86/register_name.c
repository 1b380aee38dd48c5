#include "isa/x86/register_name.h"

#include "isa/x86/zydis.h"
#include "support/memory.h"

#include <string.h>
#include <strings.h>
#include <sys/param.h>

#define FIELD(name) offsetof(struct machine_state, name)

static const struct special_register {
    const char *name;
    uint16_t bits;
    size_t offset;
} special_registers[] = {
    {"flags", 64, FIELD(flags)},     {"eflags", 64, FIELD(flags)}, {"rflags", 64, FIELD(flags)},
    {"fs", 64, FIELD(fs_base)},      {"gs", 64, FIELD(gs_base)},   {"fs_base", 64, FIELD(fs_base)},
    {"gs_base", 64, FIELD(gs_base)}, {"mxcsr", 32, FIELD(mxcsr)},  {"fpcw", 16, FIELD(x87_control)},
};

static bool describe(ZydisRegister name, struct named_register *found)
{
    const ZydisMachineMode mode = ZYDIS_MACHINE_MODE_LONG_64;
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(mode, name);
    uint8_t number = (uint8_t)ZydisRegisterGetId(whole == ZYDIS_REGISTER_NONE ? name : whole);
    uint16_t bits = ZydisRegisterGetWidth(mode, name);
    const size_t x87_size = 16;
    bool is_high_byte = name >= ZYDIS_REGISTER_AH && name <= ZYDIS_REGISTER_BH;
    switch (ZydisRegisterGetClass(whole == ZYDIS_REGISTER_NONE ? name : whole)) {
    case ZYDIS_REGCLASS_GPR64:
        *found = (struct named_register){FILE_GPR, number, bits,
                                         FIELD(gprs) + number * sizeof(uint64_t) + is_high_byte};
        return number < GPR_COUNT;
    case ZYDIS_REGCLASS_ZMM:
        *found = (struct named_register){FILE_VECTOR, number, bits,
                                         FIELD(vectors) + (size_t)number * STATE_VECTOR_BYTES};
        return true;
    case ZYDIS_REGCLASS_MASK:
        *found = (struct named_register){FILE_MASK, number, 64,
                                         FIELD(masks) + number * sizeof(uint64_t)};
        return true;
    case ZYDIS_REGCLASS_MMX:
        *found = (struct named_register){FILE_MMX, number, bits, FIELD(x87) + number * x87_size};
        return true;
    case ZYDIS_REGCLASS_X87:
        *found = (struct named_register){FILE_X87, number, bits, FIELD(x87) + number * x87_size};
        return true;
    default:
        return false;
    }
}

bool register_find(const char *name, struct named_register *found)
{
    name += name[0] == '%';
    TABLE_EACH(special, special_registers) {
        if (strcasecmp(name, special->name) == 0) {
            *found = (struct named_register){FILE_OTHER, 0, special->bits, special->offset};
            return true;
        }
    }
    for (int known = ZYDIS_REGISTER_NONE + 1; known <= ZYDIS_REGISTER_MAX_VALUE; known++)
        if (strcasecmp(name, ZydisRegisterGetString((ZydisRegister)known)) == 0)
            return describe((ZydisRegister)known, found);
    return false;
}

void register_set(struct machine_state *state, const struct named_register *target,
                  const uint8_t *value)
{
    uint8_t *place = (uint8_t *)state + target->offset;
    if (target->file == FILE_GPR) {
        /* al keeps ah, so that both can be given. */
        state->gprs[target->number] &= UINT16_MAX;
    } else if (target->file == FILE_VECTOR) {
        memset(place, 0, STATE_VECTOR_BYTES);
        state->vector_bits = MAX(state->vector_bits, target->bits);
        state->uses_evex |= target->number >= 16;
    } else if (target->file == FILE_X87 || target->file == FILE_MMX) {
        state->x87_depth =
            (uint8_t)(target->file == FILE_MMX ? 8 : MAX(state->x87_depth, target->number + 1));
    }
    state->uses_evex |= target->file == FILE_MASK;
    memcpy(place, value, target->bits / 8U);
}
