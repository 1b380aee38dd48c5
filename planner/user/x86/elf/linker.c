#include "planner/user/x86/elf/linker.h"

#include "isa/x86/state.h"
#include "planner/user/x86/addresses.h"
#include "support/text.h"

#include <elf.h>
#include <string.h>
#include <sys/param.h>

enum {
    LARGE_FILES = 0x01000000,
    LARGE_FILES_END = 0x1c000000,
    THREAD_ROOM = 16 << 20,      /* the body's, which ends at the thread pointer */
    OTHER_THREAD_ROOM = 1 << 20, /* each other module's, below that */
    LIBRARIES = 0x1f000000,
    LIBRARY_ROOM = 8 << 20,
    DESCRIPTOR_STUB = 8,
};

/* A module's number is the address of its thread-local data, which makes both of these short. */
static const uint8_t stubs[] = {
    0x48, 0x8b, 0x07, 0x48, 0x03, 0x47, 0x08, 0xc3, /* __tls_get_addr: [rdi] + [rdi+8] */
    0x48, 0x8b, 0x40, 0x08, 0xc3,                   /* a descriptor's function: [rax+8] */
};

struct bytes linker_stubs(void)
{
    return (struct bytes){stubs, sizeof stubs};
}

static struct binary_place place_of(const struct linker *linker, enum module_role role)
{
    struct binary_place place = {{IMAGE_ADDRESS, LINKER_STUBS - IMAGE_ADDRESS},
                                 {LARGE_FILES, LARGE_FILES_END - LARGE_FILES},
                                 {LINKER_THREAD_POINTER - THREAD_ROOM, THREAD_ROOM}};
    if (role == MODULE_BODY) {
        place.small.size /= 2;
        return place;
    }
    uint64_t start = MAX(linker->modules[MODULE_BODY].binary.end, IMAGE_ADDRESS);
    start = roundup(start, (uint64_t)STATE_PAGE);
    place.small = place.large =
        role == MODULE_SETUP
            ? (struct stretch){start, LINKER_STUBS - start}
            : (struct stretch){LIBRARIES + (role - MODULE_LIBRARIES) * LIBRARY_ROOM, LIBRARY_ROOM};
    place.thread_local = (struct stretch){
        place.thread_local.address - (uint64_t)role * OTHER_THREAD_ROOM, OTHER_THREAD_ROOM};
    return place;
}

bool linker_add_file(struct linker *linker, enum module_role role, struct bytes file,
                     struct error *error)
{
    struct module *module = &linker->modules[role];
    struct binary_place place = place_of(linker, role);
    if (!binary_open(&module->binary, file, &place, error))
        return false;
    host_twin_find(&module->twin, &module->binary);
    return true;
}

void linker_add_code(struct linker *linker, struct bytes code)
{
    binary_open_code(&linker->modules[MODULE_BODY].binary, code, IMAGE_ADDRESS);
}

void linker_free(struct linker *linker)
{
    TABLE_EACH(module, linker->modules) {
        binary_close(&module->binary);
        file_map_close(&module->file);
    }
    free(linker->undefined.items);
    *linker = (struct linker){0};
}

const struct module *linker_module_at(const struct linker *linker, uint64_t address)
{
    TABLE_EACH(module, linker->modules)
        if (binary_section_at(&module->binary, address))
            return module;
    return NULL;
}

static uint64_t scratch_for(struct linker *linker, const char *name)
{
    size_t position = 0;
    while (position < linker->undefined.count &&
           !text_equal(linker->undefined.items[position], name))
        position++;
    if (position == linker->undefined.count)
        *ARRAY_PUSH(&linker->undefined) = name;
    return EXTERNALS_ADDRESS + (position + 1) * LINKER_SCRATCH_SPACING % AREA_SIZE;
}

/* NULL unless one has the function. */
static const struct module *open_library(struct linker *linker, const char *function)
{
    enum host_library library = host_find_function(function);
    if (library == HOST_LIBRARY_COUNT)
        return NULL;
    enum module_role role = MODULE_LIBRARIES + library;
    struct module *module = &linker->modules[role];
    struct error error;
    if (module->file.bytes.size == 0 &&
        !(file_map_open(&module->file, host_library_path(library), 0, &error) &&
          linker_add_file(linker, role, module->file.bytes, &error)))
        binary_close(&module->binary);
    return module;
}

/* Moves both to the symbol's definition, if there is one. */
static void find_definition(struct linker *linker, const struct module **module,
                            const struct binary_symbol **symbol)
{
    bool is_library = *module >= &linker->modules[MODULE_LIBRARIES];
    const struct module *partner =
        &linker->modules[*module == &linker->modules[MODULE_BODY] ? MODULE_SETUP : MODULE_BODY];
    const struct binary_symbol *found =
        is_library ? NULL : binary_find_symbol(&partner->binary, (*symbol)->name);
    if (!found && (partner = open_library(linker, (*symbol)->name)))
        found = binary_find_symbol(&partner->binary, (*symbol)->name);
    if (found) {
        *module = partner;
        *symbol = found;
    }
}

static uint64_t resolve(struct linker *linker, const struct module *user,
                        const struct binary_symbol *symbol, struct patch *patch)
{
    const struct module *module = user;
    if (symbol->kind == SYMBOL_UNDEFINED && text_equal(symbol->name, "__tls_get_addr"))
        return LINKER_STUBS;
    if (symbol->kind == SYMBOL_UNDEFINED && text_equal(symbol->name, "_GLOBAL_OFFSET_TABLE_"))
        return LINKER_TABLE;
    if (symbol->kind == SYMBOL_UNDEFINED)
        find_definition(linker, &module, &symbol);
    if (module != user && module >= &linker->modules[MODULE_LIBRARIES])
        patch->fate = FATE_BORROWED;
    if (symbol->kind == SYMBOL_UNDEFINED && symbol->is_weak && user->binary.is_linked)
        return 0;
    if (symbol->kind != SYMBOL_UNDEFINED && symbol->kind != SYMBOL_INDIRECT)
        return symbol->address;
    bool is_indirect = symbol->kind == SYMBOL_INDIRECT;
    uint64_t chosen = is_indirect ? host_twin_choose(&module->twin, &module->binary, symbol) : 0;
    if (chosen)
        return chosen;
    patch->fate = is_indirect ? FATE_UNCHOSEN : FATE_UNDEFINED;
    return scratch_for(linker, symbol->name);
}

/* A static program has the C library's own IFUNCs, which this machine's library has chosen too. */
static uint64_t resolve_indirect(struct linker *linker, const struct module *module,
                                 const struct binary_relocation *relocation, struct patch *patch)
{
    uint64_t chosen = 0;
    bool is_pointer = false;
    if (host_twin_read(&module->twin, &module->binary, relocation->address, &chosen, &is_pointer) &&
        is_pointer)
        return chosen;
    patch->name = "an IFUNC";
    ARRAY_EACH(symbol, &module->binary.symbols) {
        if (symbol->kind != SYMBOL_INDIRECT ||
            symbol->address != module->binary.bias + (uint64_t)relocation->addend)
            continue;
        patch->name = symbol->name;
        const char *name = symbol->name + strspn(symbol->name, "_");
        const struct module *library = open_library(linker, name);
        const struct binary_symbol *same =
            library ? binary_find_symbol(&library->binary, name) : NULL;
        patch->fate = FATE_BORROWED;
        if (same)
            return resolve(linker, library, same, patch);
    }
    patch->fate = FATE_UNCHOSEN;
    return scratch_for(linker, patch->name);
}

enum meaning {
    MEANS_ADDRESS,
    MEANS_OWN_ADDRESS, /* the addend is one of the file's */
    MEANS_CHOICE,      /* the addend is an IFUNC's */
    MEANS_TABLE,
    MEANS_TABLE_OFFSET,
    MEANS_THREAD_OFFSET, /* from the thread pointer */
    MEANS_BLOCK,         /* the module's thread-local data */
    MEANS_BLOCK_OFFSET,
    MEANS_BLOCK_AND_OFFSET,
    MEANS_DESCRIPTOR,
    MEANS_NOTHING,
};

static const struct relocation_type {
    uint16_t type;
    uint8_t size;
    enum meaning meaning;
    bool is_relative, is_in_table;
} relocation_types[] = {
    {R_X86_64_NONE, 0, MEANS_NOTHING},
    {R_X86_64_COPY, 0, MEANS_NOTHING},
    {R_X86_64_TLSDESC_CALL, 0, MEANS_NOTHING},
    {R_X86_64_64, 8, MEANS_ADDRESS},
    {R_X86_64_32, 4, MEANS_ADDRESS},
    {R_X86_64_32S, 4, MEANS_ADDRESS},
    {R_X86_64_16, 2, MEANS_ADDRESS},
    {R_X86_64_8, 1, MEANS_ADDRESS},
    {R_X86_64_GLOB_DAT, 8, MEANS_ADDRESS},
    {R_X86_64_JUMP_SLOT, 8, MEANS_ADDRESS},
    {R_X86_64_RELATIVE, 8, MEANS_OWN_ADDRESS},
    {R_X86_64_IRELATIVE, 8, MEANS_CHOICE},
    {R_X86_64_PC64, 8, MEANS_ADDRESS, true},
    {R_X86_64_PC32, 4, MEANS_ADDRESS, true},
    {R_X86_64_PLT32, 4, MEANS_ADDRESS, true},
    {R_X86_64_GOTPCREL, 4, MEANS_ADDRESS, true, true},
    {R_X86_64_GOTPCRELX, 4, MEANS_ADDRESS, true, true},
    {R_X86_64_REX_GOTPCRELX, 4, MEANS_ADDRESS, true, true},
    {R_X86_64_GOT64, 8, MEANS_ADDRESS, false, true},
    {R_X86_64_GOTPC32, 4, MEANS_TABLE, true},
    {R_X86_64_GOTPC64, 8, MEANS_TABLE, true},
    {R_X86_64_GOTOFF64, 8, MEANS_TABLE_OFFSET},
    {R_X86_64_PLTOFF64, 8, MEANS_TABLE_OFFSET},
    {R_X86_64_TPOFF32, 4, MEANS_THREAD_OFFSET},
    {R_X86_64_TPOFF64, 8, MEANS_THREAD_OFFSET},
    {R_X86_64_GOTTPOFF, 4, MEANS_THREAD_OFFSET, true, true},
    {R_X86_64_DTPMOD64, 8, MEANS_BLOCK},
    {R_X86_64_DTPOFF32, 4, MEANS_BLOCK_OFFSET},
    {R_X86_64_DTPOFF64, 8, MEANS_BLOCK_OFFSET},
    {R_X86_64_TLSLD, 4, MEANS_BLOCK, true, true},
    {R_X86_64_TLSGD, 4, MEANS_BLOCK_AND_OFFSET, true, true},
    {R_X86_64_GOTPC32_TLSDESC, 4, MEANS_DESCRIPTOR, true, true},
    {R_X86_64_TLSDESC, 8, MEANS_DESCRIPTOR},
};

/* Up to two words, for a symbol or a thread-local variable at that address. */
static void find_words(enum meaning meaning, uint64_t address, uint64_t block, uint64_t words[2])
{
    switch (meaning) {
    case MEANS_TABLE:
        words[0] = LINKER_TABLE;
        break;
    case MEANS_TABLE_OFFSET:
        words[0] = address - LINKER_TABLE;
        break;
    case MEANS_THREAD_OFFSET:
        words[0] = address - LINKER_THREAD_POINTER;
        break;
    case MEANS_BLOCK:
    case MEANS_BLOCK_AND_OFFSET:
        words[0] = block;
        words[1] = meaning == MEANS_BLOCK ? 0 : address - block;
        break;
    case MEANS_BLOCK_OFFSET:
        words[0] = address - block;
        break;
    case MEANS_DESCRIPTOR:
        words[0] = LINKER_STUBS + DESCRIPTOR_STUB;
        words[1] = address - LINKER_THREAD_POINTER;
        break;
    default:
        words[0] = address;
    }
}

static bool fits(uint64_t value, uint8_t size)
{
    int64_t high = size < sizeof value ? (int64_t)value >> (8 * size - 1) : 0;
    return high >= -1 && high <= 1;
}

struct patch linker_relocate(struct linker *linker, const struct module *module,
                             const struct binary_relocation *relocation, struct buffer *table)
{
    const struct binary *binary = &module->binary;
    const struct binary_symbol *symbol = &binary->symbols.items[relocation->symbol];
    struct patch patch = {.address = relocation->address, .name = symbol->name};
    const struct relocation_type *type = NULL;
    TABLE_EACH(known, relocation_types)
        type = known->type == relocation->type ? known : type;
    if (!type || type->meaning == MEANS_NOTHING) {
        patch.fate = type ? FATE_DEFINED : FATE_UNFIT;
        return patch;
    }
    patch.is_thread_local = type->meaning >= MEANS_THREAD_OFFSET;
    bool is_own_block =
        patch.is_thread_local && (!*symbol->name ? symbol->kind == SYMBOL_NUMBER
                                                 : text_equal(symbol->name, "_TLS_MODULE_BASE_"));
    uint64_t addend = type->meaning == MEANS_CHOICE ? 0 : (uint64_t)relocation->addend;
    uint64_t address = type->meaning == MEANS_OWN_ADDRESS ? binary->bias
                       : type->meaning == MEANS_CHOICE
                           ? resolve_indirect(linker, module, relocation, &patch)
                       : is_own_block ? binary->thread_start
                                      : resolve(linker, module, symbol, &patch);
    /* A relative field's addend is off by its distance from where the offset counts. */
    patch.target = *patch.name || type->is_in_table ? address
                   : type->is_relative              ? 0
                                                    : address + addend;
    uint64_t words[2] = {0};
    find_words(type->meaning, address, binary->thread_start, words);
    patch.size = type->size;
    patch.is_relative = type->is_relative;
    patch.words[0] = words[0];
    if (type->is_in_table) {
        patch.words[0] = table->size + (type->is_relative ? LINKER_TABLE : 0);
        buffer_append(table, words, sizeof words);
    } else if (type->meaning == MEANS_DESCRIPTOR) {
        patch.words[1] = words[1] + addend;
        patch.size = sizeof words;
        return patch;
    }
    patch.words[0] += addend - (type->is_relative ? relocation->address : 0);
    if (!fits(patch.words[0], patch.size) || table->size > LINKER_TABLE_SIZE)
        patch.fate = FATE_UNFIT;
    return patch;
}
