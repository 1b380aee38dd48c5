#include "planner/user/x86/image.h"

#include "isa/x86/state.h"
#include "planner/user/limits.h"
#include "planner/user/x86/addresses.h"
#include "support/text.h"

#include <elf.h>
#include <string.h>
#include <sys/param.h>

enum {
    EXTERNAL_SPACING = STATE_PAGE + 256,
    MOST_SECTIONS = 4096,
    /* Each section starts on a page, so many small ones take more room than their bytes. */
    MOST_ROOM = LIVE_IN_ADDRESS - IMAGE_ADDRESS - STATE_PAGE,
};

struct loading {
    struct image *image;
    struct bytes object;
    ARRAY(Elf64_Shdr) headers;
    struct buffer pointers; /* the global offset table */
    struct error *error;
};

static bool is_malformed(const struct loading *loading)
{
    return error_set(loading->error, "the assembler wrote an object file that cannot be read");
}

/* Empty if it is not all in the file. */
static struct bytes part_of(struct bytes whole, uint64_t offset, uint64_t size)
{
    return offset <= whole.size && size <= whole.size - offset
               ? (struct bytes){whole.data + offset, size}
               : (struct bytes){whole.data, 0};
}

static struct bytes content_of(const struct loading *loading, size_t section)
{
    const Elf64_Shdr *header =
        section < loading->headers.count ? &loading->headers.items[section] : NULL;
    return part_of(loading->object, header ? header->sh_offset : 0, header ? header->sh_size : 0);
}

static bool read_entry(struct bytes table, size_t index, void *entry, size_t size)
{
    if (index >= table.size / size)
        return false;
    memcpy(entry, table.data + index * size, size);
    return true;
}

static const char *string_at(struct bytes strings, size_t offset)
{
    return offset < strings.size && strings.data[strings.size - 1] == 0
               ? (const char *)strings.data + offset
               : "";
}

static void append_zeros(struct buffer *content, size_t size)
{
    static const uint8_t zeros[STATE_PAGE];
    for (; size > 0; size -= MIN(size, sizeof zeros))
        buffer_append(content, zeros, MIN(size, sizeof zeros));
}

static uint64_t next_address(const struct image *image)
{
    return IMAGE_ADDRESS + roundup(image->content.size, (size_t)STATE_PAGE);
}

/* Zeros follow the bytes, up to the section's size. */
static void add_section(struct image *image, struct image_section section, struct bytes bytes)
{
    section.address = next_address(image);
    append_zeros(&image->content, section.address - IMAGE_ADDRESS - image->content.size);
    buffer_append(&image->content, bytes.data, bytes.size);
    append_zeros(&image->content, section.size - bytes.size);
    *ARRAY_PUSH(&image->sections) = section;
}

void image_add_code(struct image *image, struct bytes code)
{
    add_section(image, (struct image_section){"", .size = code.size, .is_code = true}, code);
}

static bool load_sections(struct loading *loading, struct bytes names)
{
    struct image *image = loading->image;
    uint64_t total = 0;
    for (size_t i = 0; i < loading->headers.count; i++) {
        const Elf64_Shdr *header = &loading->headers.items[i];
        struct image_section section = {string_at(names, header->sh_name), 0, header->sh_size,
                                        header->sh_flags & SHF_EXECINSTR};
        if (!(header->sh_flags & SHF_ALLOC) || header->sh_type == SHT_NOTE) {
            *ARRAY_PUSH(&image->sections) = (struct image_section){.name = section.name};
            continue;
        }
        total += MIN(section.size, USER_MAX_IMAGE + 1);
        if (total > USER_MAX_IMAGE ||
            image->content.size + section.size > MOST_ROOM - USER_MAX_CODE)
            return error_set(loading->error,
                             "its code and data are larger than the limit of %d MiB",
                             USER_MAX_IMAGE >> 20);
        add_section(image, section,
                    header->sh_type == SHT_NOBITS ? (struct bytes){0} : content_of(loading, i));
    }
    return true;
}

static void load_symbols(struct loading *loading, size_t table)
{
    struct image *image = loading->image;
    struct bytes names = content_of(loading, loading->headers.items[table].sh_link);
    uint64_t externals = 0;
    Elf64_Sym entry;
    for (size_t i = 0; read_entry(content_of(loading, table), i, &entry, sizeof entry); i++) {
        struct image_symbol symbol = {.name = string_at(names, entry.st_name),
                                      .address = entry.st_value,
                                      .is_undefined = i > 0 && entry.st_shndx == SHN_UNDEF};
        if (symbol.is_undefined || entry.st_shndx == SHN_COMMON) {
            symbol.address = EXTERNALS_ADDRESS + ++externals * EXTERNAL_SPACING % AREA_SIZE;
        } else if (entry.st_shndx < image->sections.count) {
            symbol.section = entry.st_shndx;
            symbol.address += image->sections.items[entry.st_shndx].address;
        }
        *ARRAY_PUSH(&image->symbols) = symbol;
    }
}

static const struct relocation_type {
    uint32_t type;
    uint8_t size;
    bool is_relative, goes_through_table;
} relocation_types[] = {
    {R_X86_64_64, 8},
    {R_X86_64_32, 4},
    {R_X86_64_32S, 4},
    {R_X86_64_PC64, 8, true},
    {R_X86_64_PC32, 4, true},
    {R_X86_64_PLT32, 4, true},
    {R_X86_64_GOTPCREL, 4, true, true},
    {R_X86_64_GOTPCRELX, 4, true, true},
    {R_X86_64_REX_GOTPCRELX, 4, true, true},
};

/* No relative operand has either opcode just before its displacement. */
static enum use_kind kind_of_use(const struct relocation_type *type, uint8_t byte_before)
{
    const uint8_t call = 0xe8;
    const uint8_t jmp = 0xe9;
    return !type->is_relative    ? USE_ABSOLUTE
           : byte_before == call ? USE_CALL
           : byte_before == jmp  ? USE_JUMP
                                 : USE_RELATIVE;
}

static bool relocate(struct loading *loading, const struct image_section *section,
                     const Elf64_Rela *entry)
{
    struct image *image = loading->image;
    if (ELF64_R_SYM(entry->r_info) >= image->symbols.count)
        return is_malformed(loading);
    const struct image_symbol *symbol = &image->symbols.items[ELF64_R_SYM(entry->r_info)];
    const struct relocation_type *type = NULL;
    TABLE_EACH(known, relocation_types)
        type = known->type == ELF64_R_TYPE(entry->r_info) ? known : type;
    if (!type)
        return error_set(
            loading->error, "`%s` is %s; use a register or a number in its place", symbol->name,
            symbol->is_undefined ? "not defined" : "thread-local, or in too narrow a field");
    if (entry->r_offset > section->size || type->size > section->size - entry->r_offset)
        return is_malformed(loading);
    uint64_t address = section->address + entry->r_offset;
    uint8_t *field = image->content.data + (address - IMAGE_ADDRESS);
    uint64_t value = symbol->address;
    if (type->goes_through_table) {
        buffer_append(&loading->pointers, &value, sizeof value);
        value = next_address(image) + loading->pointers.size - sizeof value;
    }
    value += (uint64_t)entry->r_addend - (type->is_relative ? address : 0);
    memcpy(field, &value, type->size);
    if (symbol->is_undefined)
        *ARRAY_PUSH(&image->undefined_uses) = (struct undefined_use){
            symbol->name, address, kind_of_use(type, entry->r_offset > 0 ? field[-1] : 0)};
    image->has_relocations = true;
    return true;
}

static bool relocate_sections(struct loading *loading)
{
    struct image *image = loading->image;
    for (size_t i = 0; i < loading->headers.count; i++) {
        const Elf64_Shdr *header = &loading->headers.items[i];
        if (header->sh_type != SHT_RELA || header->sh_info >= image->sections.count ||
            image->sections.items[header->sh_info].address == 0)
            continue;
        Elf64_Rela entry;
        for (size_t n = 0; read_entry(content_of(loading, i), n, &entry, sizeof entry); n++)
            if (!relocate(loading, &image->sections.items[header->sh_info], &entry))
                return false;
    }
    add_section(image, (struct image_section){".got", .size = loading->pointers.size},
                buffer_bytes(&loading->pointers));
    return true;
}

static bool load(struct loading *loading)
{
    Elf64_Ehdr file;
    if (!read_entry(loading->object, 0, &file, sizeof file) ||
        memcmp(file.e_ident, ELFMAG, SELFMAG) != 0 || file.e_machine != EM_X86_64)
        return is_malformed(loading);
    if (file.e_shnum == 0 || file.e_shnum > MOST_SECTIONS)
        return error_set(loading->error, "it has more sections than the limit of %d",
                         MOST_SECTIONS);
    Elf64_Shdr header;
    struct bytes table = part_of(loading->object, file.e_shoff, file.e_shnum * sizeof header);
    for (size_t i = 0; read_entry(table, i, &header, sizeof header); i++)
        *ARRAY_PUSH(&loading->headers) = header;
    if (!load_sections(loading, content_of(loading, file.e_shstrndx)))
        return false;
    for (size_t i = 0; i < loading->headers.count && loading->image->symbols.count == 0; i++)
        if (loading->headers.items[i].sh_type == SHT_SYMTAB)
            load_symbols(loading, i);
    return relocate_sections(loading);
}

bool image_load(struct image *image, struct bytes object, struct error *error)
{
    struct loading loading = {.image = image, .object = object, .error = error};
    bool ok = load(&loading);
    free(loading.headers.items);
    buffer_free(&loading.pointers);
    return ok;
}

const struct image_symbol *image_find_symbol(const struct image *image, const char *name)
{
    ARRAY_EACH(symbol, &image->symbols)
        if (text_equal(symbol->name, name))
            return symbol;
    return NULL;
}

struct bytes image_bytes(const struct image *image, uint64_t address, uint64_t size)
{
    return part_of(buffer_bytes(&image->content), address - IMAGE_ADDRESS, size);
}

bool image_holds(const struct image *image, uint64_t address)
{
    return address - IMAGE_ADDRESS <= image->content.size ||
           address - EXTERNALS_ADDRESS < AREA_SIZE;
}

void image_write(struct image *image, uint64_t address, struct bytes bytes)
{
    memcpy(image->content.data + (address - IMAGE_ADDRESS), bytes.data, bytes.size);
}

uint64_t image_file_address(const struct image *image, uint64_t address)
{
    ARRAY_EACH(section, &image->sections)
        if (address - section->address < section->size)
            return address - section->address;
    return address;
}

void image_append_regions(const struct image *image, struct buffer *regions)
{
    ARRAY_EACH(section, &image->sections)
        if (section->size > 0)
            state_append_region_of_kind(regions, section->is_code ? REGION_CODE : REGION_PRIVATE,
                                        section->address, section->size,
                                        image_bytes(image, section->address, section->size));
}

void image_free(struct image *image)
{
    buffer_free(&image->content);
    free(image->sections.items);
    free(image->symbols.items);
    free(image->undefined_uses.items);
    *image = (struct image){0};
}
