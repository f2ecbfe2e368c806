#include "cli/fatbins.h"

#include <elf.h>
#include <string.h>

#include "frontend/fatbin.h"

struct header {
    char magic[4];
    uint16_t version, header_size;
    uint64_t size; /* Of what follows the header. */
};

/* 0 if no fatbin starts there. The magic alone is not enough: a tool that reads fatbins has it in its code.
 */
static size_t size_at(const struct ws_text *bytes, size_t offset)
{
    struct header header;
    size_t rest = bytes->length - offset;
    if (rest < sizeof header)
        return 0;
    memcpy(&header, bytes->chars + offset, sizeof header);
    bool is_fatbin = memcmp(header.magic, PTX_FATBIN_MAGIC, sizeof header.magic) == 0 &&
                     header.version == 1 && header.header_size == sizeof header && header.size &&
                     header.size <= UINT32_MAX;
    return is_fatbin ? sizeof header + WS_MIN(header.size, rest - sizeof header) : 0;
}

bool ws_next_fatbin(const struct ws_text *bytes, struct ws_found_fatbin *found)
{
    for (found->offset += found->size; found->offset < bytes->length; found->offset += sizeof(uint32_t)) {
        found->size = size_at(bytes, found->offset);
        if (found->size)
            return true;
    }
    return false;
}

bool ws_is_built_file(const struct ws_text *bytes)
{
    return ws_starts_with(ws_text_chars(bytes), ELFMAG) || size_at(bytes, 0);
}
