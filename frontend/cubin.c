#include "frontend/cubin.h"

#include <elf.h>

enum { LARGEST_CUBIN = 1 << 30 };

/* A linked cubin has one such section for each file, with a number after the name. */
static const char section_prefix[] = ".nv_debug_ptx_txt";

struct image {
    const uint8_t *bytes;
    size_t size;
    Elf64_Ehdr header;
};

static bool holds(const struct image *image, uint64_t offset, uint64_t size)
{
    return ws_lies_within(offset, size, image->size);
}

static bool read_header(struct image *image)
{
    Elf64_Ehdr *header = &image->header;
    if (!holds(image, 0, sizeof *header))
        return false;
    memcpy(header, image->bytes, sizeof *header);
    return memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 && header->e_ident[EI_CLASS] == ELFCLASS64 &&
           header->e_shentsize == sizeof(Elf64_Shdr) && header->e_shstrndx < header->e_shnum &&
           holds(image, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr));
}

/* Returns whether the section's bytes lie within the image. */
static bool read_section(const struct image *image, uint32_t index, Elf64_Shdr *section)
{
    memcpy(section, image->bytes + image->header.e_shoff + index * sizeof *section, sizeof *section);
    return holds(image, section->sh_offset, section->sh_size);
}

static bool is_ptx_section(const struct image *image, const Elf64_Shdr *names, const Elf64_Shdr *section)
{
    size_t length = strlen(section_prefix);
    return section->sh_name + length <= names->sh_size &&
           memcmp(image->bytes + names->sh_offset + section->sh_name, section_prefix, length) == 0;
}

/* Each line ends with a NUL. */
static struct ptx_source restore_lines(const uint8_t *bytes, size_t size, struct ws_arena *arena)
{
    char *text = ws_arena_copy(arena, bytes, size);
    for (size_t i = 0; i < size; i++)
        text[i] = text[i] ? text[i] : '\n';
    return (struct ptx_source){.text = text, .size = size};
}

void ptx_cubin_sources(const uint8_t *cubin, size_t size, struct ptx_parts *parts)
{
    struct image image = {.bytes = cubin, .size = size};
    Elf64_Shdr names, section;
    if (!read_header(&image) || !read_section(&image, image.header.e_shstrndx, &names))
        return;
    uint64_t room = size; /* Sections do not overlap, which bounds the copying. */
    for (uint32_t i = 0; i < image.header.e_shnum; i++) {
        if (!read_section(&image, i, &section) || !is_ptx_section(&image, &names, &section) ||
            section.sh_size == 0 || section.sh_size > room)
            continue;
        room -= section.sh_size;
        WS_VEC_PUSH(&parts->sources,
                    restore_lines(cubin + section.sh_offset, section.sh_size, &parts->arena));
    }
}

static bool is_named(const struct image *image, const Elf64_Shdr *strings, uint64_t offset, const char *name)
{
    size_t size = strlen(name) + 1;
    return offset + size <= strings->sh_size &&
           memcmp(image->bytes + strings->sh_offset + offset, name, size) == 0;
}

/* A section of attributes is linked to the symbols, and they to their names. */
static bool is_symbol(const struct image *image, const Elf64_Shdr *attributes, uint32_t index,
                      const char *name)
{
    Elf64_Shdr symbols, strings;
    Elf64_Sym symbol;
    if (attributes->sh_link >= image->header.e_shnum || !read_section(image, attributes->sh_link, &symbols) ||
        symbols.sh_link >= image->header.e_shnum || !read_section(image, symbols.sh_link, &strings) ||
        index >= symbols.sh_size / sizeof symbol)
        return false;
    memcpy(&symbol, image->bytes + symbols.sh_offset + index * sizeof symbol, sizeof symbol);
    return is_named(image, &strings, symbol.st_name, name);
}

static uint32_t find_register_count(const struct image *image, const Elf64_Shdr *attributes,
                                    const char *kernel)
{
    enum { HAS_PAYLOAD = 4, REGISTER_COUNT = 0x2f, HEADER_BYTES = 4, MOST_REGISTERS = 255 };
    struct {
        uint8_t format, kind;
        uint16_t payload_size;
        uint32_t symbol, count;
    } attribute;
    for (uint64_t at = 0; at + sizeof attribute <= attributes->sh_size;
         at += HEADER_BYTES + (attribute.format == HAS_PAYLOAD ? attribute.payload_size : 0)) {
        memcpy(&attribute, image->bytes + attributes->sh_offset + at, sizeof attribute);
        if (attribute.kind == REGISTER_COUNT && is_symbol(image, attributes, attribute.symbol, kernel))
            return WS_MIN(attribute.count, MOST_REGISTERS);
    }
    return 0;
}

uint32_t ptx_cubin_registers(const uint8_t *cubin, size_t size, const char *kernel)
{
    struct image image = {.bytes = cubin, .size = size};
    Elf64_Shdr names, section;
    if (!read_header(&image) || !read_section(&image, image.header.e_shstrndx, &names))
        return 0;
    for (uint32_t i = 0; i < image.header.e_shnum; i++) {
        if (read_section(&image, i, &section) && is_named(&image, &names, section.sh_name, ".nv.info"))
            return find_register_count(&image, &section, kernel);
    }
    return 0;
}

/* NVIDIA's tools write both tables after the sections. */
size_t ptx_cubin_size(const uint8_t *cubin)
{
    Elf64_Ehdr header;
    memcpy(&header, cubin, sizeof header);
    uint64_t sections = header.e_shoff + (uint64_t)header.e_shnum * header.e_shentsize;
    uint64_t segments = header.e_phoff + (uint64_t)header.e_phnum * header.e_phentsize;
    uint64_t size = WS_MAX(sections, segments);
    return size > sizeof header && size <= LARGEST_CUBIN ? size : sizeof header;
}
