#include "planner/user/x86/elf/host.h"

#include "support/text.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <string.h>

/* What compilers call in place of a loop, and its kin. */
static const char *const computing_functions[] = {
    "mem*", "str*", "stp*", "wcs*",       "wmem*",      "bcmp",      "bzero",
    "abs",  "labs", "ffs*", "__mem*_chk", "__str*_chk", "__ctype_*", "__errno_location"};

/* Only a library that is loaded already, so that this runs no code. */
static void *handle_of(enum host_library library)
{
    static const char *const names[] = {LIBC_SO, LIBM_SO};
    return dlopen(names[library], RTLD_LAZY | RTLD_NOLOAD);
}

static const struct link_map *map_of(void *handle)
{
    struct link_map *map = NULL;
    return handle && dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0 ? map : NULL;
}

static bool defines(enum host_library library, const char *name)
{
    void *handle = handle_of(library);
    void *function = handle ? dlsym(handle, name) : NULL;
    Dl_info place;
    return function && dladdr(function, &place) &&
           text_equal(place.dli_fname, host_library_path(library));
}

enum host_library host_find_function(const char *name)
{
    TABLE_EACH(pattern, computing_functions)
        if (text_matches(name, *pattern) && defines(HOST_C, name))
            return HOST_C;
    return defines(HOST_MATHS, name) ? HOST_MATHS : HOST_LIBRARY_COUNT;
}

const char *host_library_path(enum host_library library)
{
    const struct link_map *map = map_of(handle_of(library));
    return map ? map->l_name : "";
}

static int take_segments(struct dl_phdr_info *library, size_t size, void *context)
{
    (void)size;
    struct host_twin *twin = context;
    if (library->dlpi_addr != twin->bias)
        return 0;
    twin->segments = library->dlpi_phdr;
    twin->segment_count = library->dlpi_phnum;
    twin->thread_data = library->dlpi_tls_data;
    for (size_t i = 0; twin->thread_data && i < library->dlpi_phnum; i++)
        if (library->dlpi_phdr[i].p_type == PT_TLS)
            twin->thread_size = library->dlpi_phdr[i].p_memsz;
    return 1;
}

/* NULL unless the library has memory there. */
static const void *live_bytes(const struct host_twin *twin, uint64_t file_address, uint64_t size)
{
    const Elf64_Phdr *segments = twin->segments;
    for (size_t i = 0; i < twin->segment_count; i++) {
        uint64_t offset = file_address - segments[i].p_vaddr;
        if (segments[i].p_type == PT_LOAD && offset < segments[i].p_memsz &&
            size <= segments[i].p_memsz - offset)
            return (const void *)(twin->bias + file_address); /* NOLINT(*-no-int-to-ptr) */
    }
    return NULL;
}

void host_twin_find(struct host_twin *twin, const struct binary *binary)
{
    const struct binary_section *id = binary_find_section(binary, ".note.gnu.build-id");
    for (enum host_library library = 0; id && id->data && library < HOST_LIBRARY_COUNT; library++) {
        *twin = (struct host_twin){.handle = handle_of(library)};
        const struct link_map *map = map_of(twin->handle);
        if (!map)
            continue;
        twin->bias = map->l_addr;
        dl_iterate_phdr(take_segments, twin);
        const void *live_id = live_bytes(twin, id->file_address, id->size);
        if (live_id && memcmp(live_id, id->data, id->size) == 0)
            return;
    }
    *twin = (struct host_twin){0};
}

uint64_t host_twin_choose(const struct host_twin *twin, const struct binary *binary,
                          const struct binary_symbol *symbol)
{
    if (!twin->handle)
        return 0;
    void *chosen = symbol->version ? dlvsym(twin->handle, symbol->name, symbol->version)
                                   : dlsym(twin->handle, symbol->name);
    uint64_t file_address = (uintptr_t)chosen - twin->bias;
    return live_bytes(twin, file_address, 1) ? file_address + binary->bias : 0;
}

bool host_twin_read(const struct host_twin *twin, const struct binary *binary, uint64_t address,
                    uint64_t *word, bool *is_pointer)
{
    uint64_t thread_offset = address - binary->thread_start;
    const void *live = thread_offset < twin->thread_size / sizeof *word * sizeof *word
                           ? twin->thread_data + thread_offset
                           : live_bytes(twin, address - binary->bias, sizeof *word);
    if (!live)
        return false;
    memcpy(word, live, sizeof *word);
    *is_pointer = live_bytes(twin, *word - twin->bias, 1);
    *word += *is_pointer ? binary->bias - twin->bias : 0;
    return *is_pointer || *word <= UINT32_MAX;
}
