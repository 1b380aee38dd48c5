#include "planner/user/x86/elf/binary.h"

#include "isa/x86/state.h"
#include "planner/user/x86/elf/tables.h"
#include "support/text.h"

#include <string.h>
#include <sys/param.h>

enum {
    CACHE_LINE = 64,
    LARGEST_ALIGNMENT = 1 << 20,
};

/* An object's sections are laid out in this order, each group on pages of its own. */
enum group {
    GROUP_CODE,
    GROUP_CONSTANT,
    GROUP_WRITABLE,
    GROUP_ZEROS,
    GROUP_THREAD_LOCAL,
    GROUP_NOT_LOADED,
};

static const uint64_t beyond_any_room = 1ULL << 40;

struct opening {
    struct binary *binary;
    placed_sections sections;
    size_t names; /* the section that holds theirs */
    struct error *error;
};

static bool is_damaged(const struct opening *opening)
{
    return error_set(opening->error,
                     "it is a damaged or incomplete ELF file; build or copy it again");
}

static const char *name_of(const struct opening *opening, const GElf_Shdr *header)
{
    const char *name = elf_strptr(opening->binary->elf, opening->names, header->sh_name);
    return name ? name : "";
}

static enum group group_of(const struct opening *opening, const GElf_Shdr *header)
{
    const char *name = name_of(opening, header);
    bool is_only_relocated =
        text_starts_with(name, ".data.rel.ro") || text_starts_with(name, ".got");
    return !(header->sh_flags & SHF_ALLOC)                      ? GROUP_NOT_LOADED
           : header->sh_flags & SHF_TLS                         ? GROUP_THREAD_LOCAL
           : header->sh_type == SHT_NOBITS                      ? GROUP_ZEROS
           : header->sh_flags & SHF_EXECINSTR                   ? GROUP_CODE
           : header->sh_flags & SHF_WRITE && !is_only_relocated ? GROUP_WRITABLE
                                                                : GROUP_CONSTANT;
}

static uint64_t aligned(uint64_t address, uint64_t alignment)
{
    alignment = MIN(MAX(alignment, 1), LARGEST_ALIGNMENT);
    return roundup(address, alignment);
}

/* Returns the end. Each section has a cache line to spare after it. */
static uint64_t lay_out_object(struct opening *opening, uint64_t address)
{
    for (enum group group = GROUP_CODE; group <= GROUP_ZEROS; group++) {
        ARRAY_EACH(section, &opening->sections) {
            if (group_of(opening, &section->header) != group)
                continue;
            section->address = aligned(address, MAX(section->header.sh_addralign, CACHE_LINE));
            address = section->address + MIN(section->header.sh_size, beyond_any_room) + CACHE_LINE;
        }
        address = aligned(address, STATE_PAGE);
    }
    return address;
}

static uint64_t lay_out_linked(struct opening *opening, uint64_t address)
{
    struct binary *binary = opening->binary;
    binary->bias = binary->is_fixed ? 0 : address;
    uint64_t end = 0;
    ARRAY_EACH(section, &opening->sections) {
        if (group_of(opening, &section->header) > GROUP_ZEROS)
            continue;
        section->address = MIN(section->header.sh_addr, beyond_any_room) + binary->bias;
        end = MAX(end, section->address + MIN(section->header.sh_size, beyond_any_room));
    }
    return end;
}

/* As a linker does, which a program's offsets from the thread pointer rely on. */
static bool lay_out_thread(struct opening *opening, struct stretch room)
{
    uint64_t size = 0;
    uint64_t alignment = 1;
    ARRAY_EACH(section, &opening->sections) {
        if (group_of(opening, &section->header) != GROUP_THREAD_LOCAL)
            continue;
        section->address = aligned(size, section->header.sh_addralign);
        size = section->address + MIN(section->header.sh_size, beyond_any_room);
        alignment = MAX(alignment, section->header.sh_addralign);
    }
    size = aligned(size, alignment);
    opening->binary->thread_start = stretch_end(room) - size;
    ARRAY_EACH(section, &opening->sections)
        if (group_of(opening, &section->header) == GROUP_THREAD_LOCAL)
            section->address += opening->binary->thread_start;
    return size <= room.size ||
           error_set(opening->error, "its thread-local data is larger than the limit of %u MiB",
                     (unsigned)(room.size >> 20));
}

static bool lay_out(struct opening *opening, const struct binary_place *place)
{
    struct binary *binary = opening->binary;
    const struct stretch rooms[] = {place->small, place->large};
    bool fits = false;
    for (size_t i = 0; !fits && i < COUNT_OF(rooms); i++) {
        binary->symbols.count = 0;
        ARRAY_EACH(section, &opening->sections)
            *section = (struct placed_section){section->header};
        binary->end = binary->is_linked ? lay_out_linked(opening, rooms[i].address)
                                        : lay_out_object(opening, rooms[i].address);
        if (!lay_out_thread(opening, place->thread_local))
            return false;
        uint64_t commons = binary->end;
        tables_read_symbols(binary, &opening->sections);
        fits = binary->end <= stretch_end(rooms[binary->is_fixed ? 1 : i]);
        if (fits && binary->end > commons)
            *ARRAY_PUSH(&binary->sections) = (struct binary_section){
                "COMMON", commons, binary->end - commons, .is_writable = true};
    }
    return fits || error_set(opening->error, "its code and data span more than the limit of %u MiB",
                             (unsigned)(place->large.size >> 20));
}

static int compare_sections(const void *left, const void *right)
{
    const struct binary_section *one = left;
    const struct binary_section *other = right;
    return (one->address > other->address) - (one->address < other->address);
}

static bool list_sections(struct opening *opening)
{
    struct binary *binary = opening->binary;
    for (size_t i = 1; i < opening->sections.count; i++) {
        const struct placed_section *placed = &opening->sections.items[i];
        const GElf_Shdr *header = &placed->header;
        enum group group = group_of(opening, header);
        if (placed->address == 0 || header->sh_size == 0)
            continue;
        bool is_zeros = header->sh_type == SHT_NOBITS;
        Elf_Data *data = is_zeros ? NULL : elf_rawdata(elf_getscn(binary->elf, i), NULL);
        if (!is_zeros && (!data || data->d_size != header->sh_size))
            return is_damaged(opening);
        *ARRAY_PUSH(&binary->sections) =
            (struct binary_section){.name = name_of(opening, header),
                                    .address = placed->address,
                                    .size = header->sh_size,
                                    .file_address = header->sh_addr,
                                    .data = data ? data->d_buf : NULL,
                                    .is_code = group == GROUP_CODE,
                                    .is_writable = group >= GROUP_WRITABLE,
                                    .is_thread_local = group == GROUP_THREAD_LOCAL,
                                    .is_set_by_loader = header->sh_flags & SHF_WRITE};
    }
    struct binary_section *sections = binary->sections.items;
    if (sections)
        qsort(sections, binary->sections.count, sizeof *sections, compare_sections);
    for (size_t i = 1; sections && i < binary->sections.count; i++)
        if (sections[i - 1].address + sections[i - 1].size > sections[i].address)
            return is_damaged(opening);
    return true;
}

static bool read_headers(struct opening *opening)
{
    struct binary *binary = opening->binary;
    GElf_Ehdr file;
    size_t count = 0;
    if (!gelf_getehdr(binary->elf, &file))
        return is_damaged(opening);
    if (file.e_machine != EM_X86_64 || gelf_getclass(binary->elf) != ELFCLASS64 ||
        file.e_ident[EI_DATA] != ELFDATA2LSB)
        return error_set(opening->error, "it is built for %s; only x86-64 code can be measured",
                         file.e_machine == EM_386 || file.e_machine == EM_X86_64
                             ? "32-bit x86"
                             : "another kind of CPU");
    if (file.e_type != ET_REL && file.e_type != ET_EXEC && file.e_type != ET_DYN)
        return error_set(opening->error,
                         "it is no object, program or library, but perhaps a core dump");
    if (file.e_shoff == 0)
        return error_set(opening->error,
                         "its section headers were removed; give it as it was linked");
    if (elf_getshdrnum(binary->elf, &count) != 0 || count == 0 ||
        elf_getshdrstrndx(binary->elf, &opening->names) != 0)
        return is_damaged(opening);
    binary->is_linked = file.e_type != ET_REL;
    binary->is_fixed = file.e_type == ET_EXEC;
    for (size_t i = 0; i < count; i++)
        if (!gelf_getshdr(elf_getscn(binary->elf, i), &ARRAY_PUSH(&opening->sections)->header))
            return is_damaged(opening);
    return true;
}

bool binary_is_elf(struct bytes file)
{
    return file.size >= SELFMAG && memcmp(file.data, ELFMAG, SELFMAG) == 0;
}

bool binary_open(struct binary *binary, struct bytes file, const struct binary_place *place,
                 struct error *error)
{
    elf_version(EV_CURRENT);
    binary->elf = elf_memory((char *)file.data, file.size);
    struct opening opening = {.binary = binary, .error = error};
    bool ok = read_headers(&opening) && lay_out(&opening, place) && list_sections(&opening);
    if (ok) {
        tables_read_relocations(binary, &opening.sections);
        binary_update_extents(binary);
    }
    free(opening.sections.items);
    return ok;
}

void binary_open_code(struct binary *binary, struct bytes code, uint64_t address)
{
    if (code.size > 0)
        *ARRAY_PUSH(&binary->sections) = (struct binary_section){
            ".text", address, code.size, .data = code.data, .is_code = true};
    binary->end = address + code.size + CACHE_LINE;
}

void binary_close(struct binary *binary)
{
    elf_end(binary->elf);
    free(binary->sections.items);
    free(binary->symbols.items);
    free(binary->relocations.items);
    free(binary->extents.items);
    *binary = (struct binary){0};
}

/* How many items of an array that is sorted by `address` have one below the bound. */
#define COUNT_BELOW(array, bound)                                                                  \
    count_below((array)->items, (array)->count, sizeof *(array)->items,                            \
                offsetof(__typeof__(*(array)->items), address), bound)

static size_t count_below(const void *items, size_t count, size_t size, size_t offset,
                          uint64_t bound)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (*(const uint64_t *)((const char *)items + middle * size + offset) < bound)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

const struct binary_section *binary_section_at(const struct binary *binary, uint64_t address)
{
    size_t count = COUNT_BELOW(&binary->sections, address + 1);
    const struct binary_section *last = count > 0 ? &binary->sections.items[count - 1] : NULL;
    return last && address - last->address < last->size ? last : NULL;
}

const struct binary_section *binary_find_section(const struct binary *binary, const char *name)
{
    ARRAY_EACH(section, &binary->sections)
        if (text_equal(section->name, name))
            return section;
    return NULL;
}

const struct binary_symbol *binary_find_symbol(const struct binary *binary, const char *name)
{
    ARRAY_EACH(symbol, &binary->symbols)
        if (symbol->kind != SYMBOL_UNDEFINED && !symbol->is_old_version &&
            text_equal(symbol->name, name))
            return symbol;
    return NULL;
}

struct bytes binary_bytes(const struct binary *binary, struct stretch stretch)
{
    const struct binary_section *section = binary_section_at(binary, stretch.address);
    uint64_t offset = section ? stretch.address - section->address : 0;
    return section && section->data && stretch.size <= section->size - offset
               ? (struct bytes){section->data + offset, stretch.size}
               : (struct bytes){0};
}

bool binary_extent_at(const struct binary *binary, uint64_t address, struct stretch *extent)
{
    const struct binary_section *section = binary_section_at(binary, address);
    size_t count = COUNT_BELOW(&binary->extents, address + 1);
    struct stretch last = count > 0 ? binary->extents.items[count - 1] : (struct stretch){0};
    uint64_t start = section->address;
    uint64_t end = section->address + section->size;
    bool has_last = last.address >= start;
    bool is_inside = has_last && stretch_holds(last, address);
    if (has_last)
        start = is_inside ? last.address : stretch_end(last);
    if (is_inside)
        end = start + MIN(last.size, end - start);
    else if (count < binary->extents.count)
        end = MIN(end, binary->extents.items[count].address);
    *extent = (struct stretch){start, end - start};
    return is_inside || (has_last && last.size == 0);
}

size_t binary_first_relocation(const struct binary *binary, uint64_t address)
{
    return COUNT_BELOW(&binary->relocations, address);
}
