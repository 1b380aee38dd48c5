#include "planner/user/x86/elf/tables.h"

#include <string.h>
#include <sys/param.h>

enum {
    TYPE_RELR = 19, /* older headers lack SHT_RELR */
    VERSION_HIDDEN = 0x8000,
    WORD = sizeof(uint64_t),
    COMMON_ALIGNMENT = 64,
};

static Elf_Data *data_of(const struct binary *binary, size_t section)
{
    return elf_getdata(elf_getscn(binary->elf, section), NULL);
}

/* The position of the section of that type which refers to the table, or 0. */
static size_t find_companion(const placed_sections *sections, uint32_t type, size_t table)
{
    for (size_t i = 1; i < sections->count; i++)
        if (sections->items[i].header.sh_type == type && sections->items[i].header.sh_link == table)
            return i;
    return 0;
}

static enum symbol_kind kind_of(const GElf_Sym *entry)
{
    switch (GELF_ST_TYPE(entry->st_info)) {
    case STT_FUNC:
        return SYMBOL_FUNCTION;
    case STT_GNU_IFUNC:
        return SYMBOL_INDIRECT;
    case STT_OBJECT:
    case STT_TLS:
        return SYMBOL_OBJECT;
    case STT_SECTION:
        return SYMBOL_SECTION;
    default:
        return SYMBOL_LABEL;
    }
}

static void place_symbol(struct binary *binary, const placed_sections *sections,
                         const GElf_Sym *entry, size_t section, struct binary_symbol *symbol)
{
    const uint64_t largest_common = 1ULL << 32;
    uint64_t start = section < sections->count ? sections->items[section].address : 0;
    if (entry->st_shndx == SHN_UNDEF) {
        symbol->kind = *symbol->name ? SYMBOL_UNDEFINED : SYMBOL_NUMBER;
        symbol->address = 0;
    } else if (entry->st_shndx == SHN_COMMON && !binary->is_linked) {
        symbol->address = roundup(binary->end, (uint64_t)COMMON_ALIGNMENT);
        binary->end = symbol->address + MIN(symbol->size, largest_common);
    } else if (entry->st_shndx == SHN_ABS || start == 0) {
        symbol->kind = SYMBOL_NUMBER;
    } else if (!binary->is_linked) {
        symbol->address += start;
    } else {
        symbol->address +=
            GELF_ST_TYPE(entry->st_info) == STT_TLS ? binary->thread_start : binary->bias;
    }
}

static void read_versions(struct binary *binary, const placed_sections *sections, size_t table)
{
    const struct placed_section *symbols = &sections->items[table];
    size_t strings = symbols->header.sh_link;
    Elf_Data *numbers = data_of(binary, find_companion(sections, SHT_GNU_versym, table));
    Elf_Data *definitions = data_of(binary, find_companion(sections, SHT_GNU_verdef, strings));
    if (!numbers || !definitions)
        return;
    const char **names = memory_allocate(VERSION_HIDDEN, sizeof *names);
    GElf_Verdef definition = {.vd_next = 1};
    GElf_Verdaux name;
    for (size_t at = 0; definition.vd_next > 0 && at < definitions->d_size &&
                        gelf_getverdef(definitions, (int)at, &definition);
         at += definition.vd_next)
        if (!(definition.vd_flags & VER_FLG_BASE) &&
            gelf_getverdaux(definitions, (int)(at + definition.vd_aux), &name))
            names[definition.vd_ndx % VERSION_HIDDEN] =
                elf_strptr(binary->elf, strings, name.vda_name);
    GElf_Versym number = 0;
    for (size_t i = 0; i < symbols->symbol_count && gelf_getversym(numbers, (int)i, &number); i++) {
        struct binary_symbol *symbol = &binary->symbols.items[symbols->first_symbol + i];
        symbol->version = names[number % VERSION_HIDDEN];
        symbol->is_old_version = number & VERSION_HIDDEN;
    }
    free(names);
}

static void read_symbol_table(struct binary *binary, placed_sections *sections, size_t position)
{
    struct placed_section *table = &sections->items[position];
    Elf_Data *entries = data_of(binary, position);
    Elf_Data *high_sections = data_of(binary, find_companion(sections, SHT_SYMTAB_SHNDX, position));
    table->first_symbol = binary->symbols.count;
    GElf_Sym entry;
    Elf32_Word high_section = 0;
    for (; gelf_getsymshndx(entries, high_sections && high_sections->d_size ? high_sections : NULL,
                            (int)table->symbol_count, &entry, &high_section);
         table->symbol_count++) {
        const char *name = elf_strptr(binary->elf, table->header.sh_link, entry.st_name);
        struct binary_symbol symbol = {.name = name ? name : "",
                                       .address = entry.st_value,
                                       .size = entry.st_size,
                                       .kind = kind_of(&entry),
                                       .is_global = GELF_ST_BIND(entry.st_info) != STB_LOCAL,
                                       .is_weak = GELF_ST_BIND(entry.st_info) == STB_WEAK};
        place_symbol(binary, sections, &entry,
                     entry.st_shndx == SHN_XINDEX ? high_section : entry.st_shndx, &symbol);
        *ARRAY_PUSH(&binary->symbols) = symbol;
    }
    read_versions(binary, sections, position);
}

void tables_read_symbols(struct binary *binary, placed_sections *sections)
{
    /* For the relocations that name none. */
    *ARRAY_PUSH(&binary->symbols) = (struct binary_symbol){"", .kind = SYMBOL_NUMBER};
    static const uint32_t types[] = {SHT_SYMTAB, SHT_DYNSYM};
    TABLE_EACH(type, types) {
        size_t position = 1;
        while (position < sections->count && sections->items[position].header.sh_type != *type)
            position++;
        if (position < sections->count)
            read_symbol_table(binary, sections, position);
    }
}

/* Thread-local data is not where the file has it. */
static uint64_t place_field(const struct binary *binary, const struct binary_section *thread_data,
                            uint64_t file_address)
{
    return thread_data && file_address - thread_data->file_address < thread_data->size
               ? thread_data->address + file_address - thread_data->file_address
               : file_address + binary->bias;
}

static void read_explicit(struct binary *binary, const placed_sections *sections, size_t position)
{
    const GElf_Shdr *header = &sections->items[position].header;
    uint64_t start =
        header->sh_info < sections->count ? sections->items[header->sh_info].address : 0;
    /* A program that is linked with --emit-relocs keeps those that are applied already. */
    if (binary->is_linked ? !(header->sh_flags & SHF_ALLOC) : start == 0)
        return;
    const struct placed_section *table =
        &sections->items[header->sh_link < sections->count ? header->sh_link : 0];
    const struct binary_section *thread_data = binary_find_section(binary, ".tdata");
    Elf_Data *entries = data_of(binary, position);
    GElf_Rela entry;
    for (int i = 0; gelf_getrela(entries, i, &entry); i++) {
        size_t symbol = GELF_R_SYM(entry.r_info);
        *ARRAY_PUSH(&binary->relocations) = (struct binary_relocation){
            binary->is_linked ? place_field(binary, thread_data, entry.r_offset)
                              : start + entry.r_offset,
            entry.r_addend, (uint32_t)GELF_R_TYPE(entry.r_info),
            symbol < table->symbol_count ? (uint32_t)(table->first_symbol + symbol) : 0};
    }
}

/* An even word is an address, and an odd one has a bit for each of the 63 words that follow. */
static void read_packed(struct binary *binary, const struct placed_section *table)
{
    const uint64_t bits = 63;
    const struct binary_section *thread_data = binary_find_section(binary, ".tdata");
    struct bytes words =
        binary_bytes(binary, (struct stretch){table->address, table->header.sh_size});
    uint64_t next = 0;
    for (size_t at = 0; at + WORD <= words.size; at += WORD) {
        uint64_t word = 0;
        memcpy(&word, words.data + at, WORD);
        bool is_bitmap = word & 1;
        next = is_bitmap ? next : word;
        for (uint64_t rest = is_bitmap ? word >> 1 : 1; rest; rest &= rest - 1) {
            struct binary_relocation relocation = {
                place_field(binary, thread_data, next + WORD * (uint64_t)__builtin_ctzll(rest)),
                .type = R_X86_64_RELATIVE};
            struct bytes field = binary_bytes(binary, (struct stretch){relocation.address, WORD});
            if (field.size == 0)
                continue;
            memcpy(&relocation.addend, field.data, WORD);
            *ARRAY_PUSH(&binary->relocations) = relocation;
        }
        next += is_bitmap ? bits * WORD : WORD;
    }
}

static int compare_relocations(const void *left, const void *right)
{
    const struct binary_relocation *one = left;
    const struct binary_relocation *other = right;
    return (one->address > other->address) - (one->address < other->address);
}

void tables_read_relocations(struct binary *binary, const placed_sections *sections)
{
    for (size_t i = 1; i < sections->count; i++) {
        if (sections->items[i].header.sh_type == SHT_RELA)
            read_explicit(binary, sections, i);
        else if (sections->items[i].header.sh_type == TYPE_RELR)
            read_packed(binary, &sections->items[i]);
    }
    if (binary->relocations.count > 0)
        qsort(binary->relocations.items, binary->relocations.count,
              sizeof *binary->relocations.items, compare_relocations);
}

/* A stripped file still says where each function is, for unwinding. Linkers write the table's
 * entries in one encoding: a pair of offsets, to the function and to its description. */
static void add_unwound_functions(struct binary *binary)
{
    static const uint8_t usual_header[] = {1, 0x1b, 0x03, 0x3b};
    const size_t header_size = 12;
    const struct binary_section *table = binary_find_section(binary, ".eh_frame_hdr");
    if (!table || !table->data || table->size < header_size ||
        memcmp(table->data, usual_header, sizeof usual_header) != 0)
        return;
    int32_t offsets[2];
    struct {
        int32_t length, common_part, start;
        uint32_t size;
    } description;
    for (size_t at = header_size; at + sizeof offsets <= table->size; at += sizeof offsets) {
        memcpy(offsets, table->data + at, sizeof offsets);
        struct stretch place = {table->address + (uint64_t)offsets[1], sizeof description};
        struct bytes bytes = binary_bytes(binary, place);
        if (bytes.size == 0)
            continue;
        memcpy(&description, bytes.data, sizeof description);
        uint64_t start = table->address + (uint64_t)offsets[0];
        uint64_t field = place.address + offsetof(__typeof__(description), start);
        bool is_relative = field + (uint64_t)description.start == start;
        *ARRAY_PUSH(&binary->extents) = (struct stretch){start, is_relative ? description.size : 0};
    }
}

/* Of several at one address, the largest comes last. */
static int compare_extents(const void *left, const void *right)
{
    const struct stretch *one = left;
    const struct stretch *other = right;
    return one->address != other->address ? (one->address > other->address ? 1 : -1)
                                          : (one->size > other->size) - (one->size < other->size);
}

void binary_update_extents(struct binary *binary)
{
    binary->extents.count = 0;
    ARRAY_EACH(symbol, &binary->symbols)
        if (symbol->kind == SYMBOL_FUNCTION || symbol->kind == SYMBOL_INDIRECT ||
            symbol->kind == SYMBOL_OBJECT || symbol->starts_extent)
            *ARRAY_PUSH(&binary->extents) = (struct stretch){symbol->address, symbol->size};
    add_unwound_functions(binary);
    if (binary->extents.count > 0)
        qsort(binary->extents.items, binary->extents.count, sizeof *binary->extents.items,
              compare_extents);
}
