#include "support/file_map.h"

#include "support/file.h"
#include "support/text.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_map_open(struct file_map *map, const char *path, size_t limit, struct error *error)
{
    struct stat status;
    bool is_regular = !text_equal(path, "-") && stat(path, &status) == 0 && S_ISREG(status.st_mode);
    int file = is_regular ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file >= 0) {
        size_t size = (size_t)status.st_size;
        void *data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, file, 0);
        close(file);
        if (data != MAP_FAILED) {
            map->bytes = (struct bytes){data, size};
            return true;
        }
    }
    bool ok = file_read(path, limit, &map->copy, error);
    map->bytes = buffer_bytes(&map->copy);
    return ok;
}

void file_map_close(struct file_map *map)
{
    if (map->bytes.size > map->copy.size)
        munmap((void *)map->bytes.data, map->bytes.size);
    buffer_free(&map->copy);
    *map = (struct file_map){0};
}
