#include "cuda/elf.h"

#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const Elf64_Ehdr *header_of(const struct ws_elf *elf)
{
    return (const Elf64_Ehdr *)elf->bytes;
}

/* NULL unless the whole table is in the file, and aligned. */
static const void *table_at(const struct ws_elf *elf, uint64_t offset, uint64_t size, size_t alignment)
{
    return ws_lies_within(offset, size, elf->size) && offset % alignment == 0 ? elf->bytes + offset : NULL;
}

static bool map_file(struct ws_elf *elf, const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    struct stat info;
    void *bytes = MAP_FAILED;
    if (fstat(file, &info) == 0 && S_ISREG(info.st_mode) && (size_t)info.st_size >= sizeof(Elf64_Ehdr))
        bytes = mmap(NULL, info.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (bytes == MAP_FAILED)
        return false;
    *elf = (struct ws_elf){.bytes = bytes, .size = info.st_size};
    return true;
}

bool ws_elf_open(struct ws_elf *elf, const char *path)
{
    if (!map_file(elf, path))
        return false;
    const Elf64_Ehdr *header = header_of(elf);
    if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_ident[EI_CLASS] != ELFCLASS64 ||
        header->e_machine != EM_X86_64) {
        ws_elf_close(elf);
        return false;
    }
    elf->sections =
        table_at(elf, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr), _Alignof(Elf64_Shdr));
    elf->section_count = elf->sections ? header->e_shnum : 0;
    return true;
}

void ws_elf_close(struct ws_elf *elf)
{
    munmap((void *)elf->bytes, elf->size);
}

const char *ws_elf_loaded_path(const char *loader_name)
{
    if (*loader_name)
        return loader_name;
    /* After `ld.so PROGRAM`, the kernel's idea of the executable is the loader. */
    return getauxval(AT_BASE) ? "/proc/self/exe" : (const char *)getauxval(AT_EXECFN);
}

bool ws_elf_is_cut_short(const struct ws_elf *elf)
{
    const Elf64_Ehdr *header = header_of(elf);
    return !table_at(elf, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr), 1);
}

/* NULL after the last. */
static const Elf64_Phdr *segment_at(const struct ws_elf *elf, size_t index)
{
    const Elf64_Ehdr *header = header_of(elf);
    const Elf64_Phdr *segments =
        table_at(elf, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr), _Alignof(Elf64_Phdr));
    return segments && index < header->e_phnum ? &segments[index] : NULL;
}

bool ws_elf_has_segment(const struct ws_elf *elf, uint32_t type)
{
    const Elf64_Phdr *segment;
    for (size_t i = 0; (segment = segment_at(elf, i)); i++) {
        if (segment->p_type == type)
            return true;
    }
    return false;
}

int ws_elf_protection(const struct ws_elf *elf, uint64_t address)
{
    const Elf64_Phdr *segment;
    for (size_t i = 0; (segment = segment_at(elf, i)); i++) {
        if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_memsz)
            return PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                   (segment->p_flags & PF_X ? PROT_EXEC : 0);
    }
    return PROT_NONE;
}

/* A string table whose last string ends inside it, or NULL. */
static const char *strings_of(const struct ws_elf *elf, size_t index, size_t *size)
{
    if (index >= elf->section_count)
        return NULL;
    *size = elf->sections[index].sh_size;
    const char *strings = table_at(elf, elf->sections[index].sh_offset, *size, 1);
    return strings && *size && strings[*size - 1] == '\0' ? strings : NULL;
}

static bool has_section(const struct ws_elf *elf, const char *name)
{
    size_t size;
    const char *names = strings_of(elf, header_of(elf)->e_shstrndx, &size);
    for (size_t i = 0; names && i < elf->section_count; i++) {
        if (elf->sections[i].sh_name < size && strcmp(names + elf->sections[i].sh_name, name) == 0)
            return true;
    }
    return false;
}

static struct ws_elf_symbols symbols_of_type(const struct ws_elf *elf, uint32_t type)
{
    for (size_t i = 0; i < elf->section_count; i++) {
        const Elf64_Shdr *section = &elf->sections[i];
        if (section->sh_type != type)
            continue;
        struct ws_elf_symbols symbols = {.count = section->sh_size / sizeof(Elf64_Sym),
                                         .address = section->sh_addr};
        symbols.items = table_at(elf, section->sh_offset, section->sh_size, _Alignof(Elf64_Sym));
        symbols.names = strings_of(elf, section->sh_link, &symbols.names_size);
        if (symbols.items && symbols.names)
            return symbols;
    }
    return (struct ws_elf_symbols){0};
}

struct ws_elf_symbols ws_elf_dynamic_symbols(const struct ws_elf *elf)
{
    return symbols_of_type(elf, SHT_DYNSYM);
}

struct ws_elf_symbols ws_elf_symbols(const struct ws_elf *elf)
{
    struct ws_elf_symbols all = symbols_of_type(elf, SHT_SYMTAB);
    return all.count ? all : ws_elf_dynamic_symbols(elf);
}

const char *ws_elf_symbol_name(const struct ws_elf_symbols *symbols, const Elf64_Sym *symbol)
{
    return symbol->st_name < symbols->names_size ? symbols->names + symbol->st_name : "";
}

const Elf64_Sym *ws_elf_find_symbol(const struct ws_elf_symbols *symbols, const char *name)
{
    for (size_t i = 0; i < symbols->count; i++) {
        if (strcmp(ws_elf_symbol_name(symbols, &symbols->items[i]), name) == 0)
            return &symbols->items[i];
    }
    return NULL;
}

enum ws_runtime_linkage ws_elf_runtime_linkage(const struct ws_elf *elf)
{
    static const char telltale[] = "__cudaRegisterFatBinary";
    struct ws_elf_symbols all = ws_elf_symbols(elf);
    const Elf64_Sym *symbol = ws_elf_find_symbol(&all, telltale);
    if (symbol && ws_elf_defines_function(symbol))
        return WS_RUNTIME_INSIDE;

    /* In the full table, an import's name carries its version. */
    struct ws_elf_symbols dynamic = ws_elf_dynamic_symbols(elf);
    if (ws_elf_find_symbol(&dynamic, telltale))
        return WS_RUNTIME_IMPORTED;
    return has_section(elf, ".nvFatBinSegment") ? WS_RUNTIME_STRIPPED : WS_RUNTIME_ABSENT;
}
