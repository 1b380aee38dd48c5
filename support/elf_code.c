#include "support/elf_code.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool elf_code_is_there(const char *path)
{
    struct stat file;
    char magic[SELFMAG];
    int descriptor =
        stat(path, &file) == 0 && S_ISREG(file.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return false;
    bool is_elf =
        read(descriptor, magic, SELFMAG) == SELFMAG && memcmp(magic, ELFMAG, SELFMAG) == 0;
    close(descriptor);
    return is_elf;
}

bool elf_code_open(struct elf_code *code, const char *path, struct error *error)
{
    *code = (struct elf_code){0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return error_set_errno(error, "cannot read %s", path);
    elf_version(EV_CURRENT);
    code->elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    GElf_Ehdr header;
    bool ok = code->elf && gelf_getehdr(code->elf, &header);
    code->machine = ok ? header.e_machine : EM_NONE;
    for (Elf_Scn *section = NULL; ok && (section = elf_nextscn(code->elf, section));) {
        GElf_Shdr about;
        ok = gelf_getshdr(section, &about);
        if (!ok || about.sh_type != SHT_PROGBITS || !(about.sh_flags & SHF_EXECINSTR))
            continue;
        const Elf_Data *data = elf_rawdata(section, NULL);
        ok = data != NULL;
        if (ok && data->d_buf)
            *ARRAY_PUSH(&code->sections) = (struct bytes){data->d_buf, data->d_size};
    }
    close(descriptor);
    return ok || error_set(error, "%s is a damaged ELF file: %s", path, elf_errmsg(-1));
}

void elf_code_close(struct elf_code *code)
{
    elf_end(code->elf);
    free(code->sections.items);
}
