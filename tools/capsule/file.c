/* The file is a magic number, a version, and one checksummed zstd frame that holds the sections. */
#include "tools/capsule/file.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/file.h"
#include "tools/capsule/sections.h"

static const char magic[8] = {'\x89', 'W', 'A', 'R', 'P', 'C', '\r', '\n'};

enum { VERSION = 1, HEADER_SIZE = sizeof magic + 4, FLAG_REQUIRED = 1, COMPRESSION_LEVEL = 3 };

/* RFC 8878: a block of four bytes gives at most 128 KiB, and this bit of a frame promises a checksum. */
enum { GREATEST_RATIO = 1 << 15, DESCRIPTOR_OFFSET = 4, HAS_CHECKSUM = 1 << 2, LONGEST_FRAME_HEADER = 18 };

static void write_section(const struct ws_capsule_section *section, const struct ws_capsule *capsule,
                          struct ws_text *out)
{
    struct ws_capsule_wire wire = {.out = out};
    ws_text_append(out, section->tag, WS_CAPSULE_TAG_SIZE);
    ws_wire_number(&wire, section->is_required ? FLAG_REQUIRED : 0, 4);
    size_t size_at = out->length;
    ws_wire_number(&wire, 0, 8);
    section->carry(&wire, (struct ws_capsule *)capsule);
    uint64_t size = out->length - size_at - 8;
    for (unsigned i = 0; i < 8; i++)
        out->chars[size_at + i] = (char)(size >> 8 * i);
}

static void compress(const struct ws_text *plain, struct ws_text *out)
{
    ZSTD_CCtx *context = ZSTD_createCCtx();
    if (!context)
        ws_out_of_memory();
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    ZSTD_inBuffer input = {plain->chars, plain->length, 0};
    for (size_t left = 1; left;) {
        char chunk[1 << 15];
        ZSTD_outBuffer output = {chunk, sizeof chunk, 0};
        left = ZSTD_compressStream2(context, &output, &input, ZSTD_e_end);
        if (ZSTD_isError(left))
            ws_out_of_memory();
        ws_text_append(out, chunk, output.pos);
    }
    ZSTD_freeCCtx(context);
}

void ws_capsule_encode(const struct ws_capsule *capsule, struct ws_text *out)
{
    struct ws_text plain = {0};
    for (const struct ws_capsule_section *section = ws_capsule_sections; section->tag; section++)
        write_section(section, capsule, &plain);
    ws_text_append(out, magic, sizeof magic);
    ws_wire_number(&(struct ws_capsule_wire){.out = out}, VERSION, 4);
    compress(&plain, out);
    ws_text_free(&plain);
}

enum ws_status ws_capsule_save(const struct ws_capsule *capsule, const char *path, struct ws_error *error)
{
    struct ws_text bytes = {0};
    ws_capsule_encode(capsule, &bytes);
    enum ws_status status = ws_write_file(path, bytes.chars, bytes.length, error);
    ws_text_free(&bytes);
    return status;
}

struct reader {
    struct ws_capsule *capsule;
    const char *name;
    struct ws_error *error;
    uint64_t sections_seen;
};

static enum ws_status damaged(const struct reader *reader, const char *why)
{
    ws_fail(reader->error, WS_BAD_INPUT, "the capsule `%s` is damaged: %s", reader->name, why);
    return ws_error_help(reader->error, "copy it again, as a binary file, or capture it again");
}

static enum ws_status too_new(const struct reader *reader, const char *why)
{
    ws_fail(reader->error, WS_UNSUPPORTED, "the capsule `%s` is from a newer warpsim: %s", reader->name, why);
    return ws_error_help(reader->error, "this is warpsim " WS_VERSION "; open it with the one that made it");
}

static enum ws_status read_header(const struct reader *reader, const uint8_t *bytes, size_t size)
{
    if (size && memcmp(bytes, magic, WS_MIN(size, sizeof magic)) != 0) {
        ws_fail(reader->error, WS_BAD_INPUT, "`%s` is not a capsule: it does not start as one does",
                reader->name);
        return ws_error_help(reader->error, "`warpsim capture` makes capsules");
    }
    if (size < HEADER_SIZE)
        return damaged(reader, size ? "it is cut short" : "it is empty");
    struct ws_capsule_wire wire = {.next = bytes + sizeof magic, .end = bytes + size};
    uint32_t version = ws_wire_number(&wire, 0, 4);
    if (version > VERSION)
        return too_new(reader,
                       ws_arena_printf(&reader->capsule->arena,
                                       "its version is %u, and the latest known is %u", version, VERSION));
    return version ? WS_OK : damaged(reader, "its version is 0");
}

/* A device needs as much again. */
static uint64_t largest_content(void)
{
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 2;
}

static enum ws_status decompress(const struct reader *reader, const uint8_t *frame, size_t size,
                                 struct ws_capsule_wire *content)
{
    size_t frame_size = ZSTD_findFrameCompressedSize(frame, size);
    if (size < LONGEST_FRAME_HEADER || ZSTD_getErrorCode(frame_size) == ZSTD_error_srcSize_wrong)
        return damaged(reader, "it is cut short");
    uint64_t plain_size = ZSTD_getFrameContentSize(frame, size);
    if (ZSTD_isError(frame_size) || !(frame[DESCRIPTOR_OFFSET] & HAS_CHECKSUM) ||
        plain_size / GREATEST_RATIO > size)
        return damaged(reader, "it cannot be decompressed");
    if (frame_size < size)
        return damaged(reader, "other bytes follow its end");
    if (plain_size > largest_content())
        return ws_fail(reader->error, WS_LIMIT,
                       "the capsule `%s` is too large: it unpacks to %" PRIu64
                       " MiB, over half of this machine's memory",
                       reader->name, plain_size >> 20);
    uint8_t *plain = ws_arena_alloc(&reader->capsule->arena, plain_size);
    size_t result = ZSTD_decompress(plain, plain_size, frame, size);
    if (result != plain_size)
        return damaged(reader, ZSTD_getErrorCode(result) == ZSTD_error_checksum_wrong
                                   ? "its checksum is wrong"
                                   : "it cannot be decompressed");
    *content = (struct ws_capsule_wire){.next = plain, .end = plain + plain_size};
    return WS_OK;
}

static const char *about_section(const struct reader *reader, const uint8_t *tag, const char *verdict)
{
    char shown[WS_CAPSULE_TAG_SIZE + 1] = "";
    for (size_t i = 0; i < WS_CAPSULE_TAG_SIZE; i++)
        shown[i] = (char)(isprint(tag[i]) ? tag[i] : '?');
    return ws_arena_printf(&reader->capsule->arena, "its section `%s` %s", shown, verdict);
}

static enum ws_status read_section(struct reader *reader, struct ws_capsule_wire *content)
{
    const uint8_t *tag = NULL, *body = NULL;
    ws_wire_bytes(content, &tag, WS_CAPSULE_TAG_SIZE);
    uint64_t flags = ws_wire_number(content, 0, 4), size = ws_wire_number(content, 0, 8);
    ws_wire_bytes(content, &body, size);
    if (content->is_garbled)
        return damaged(reader, "a section does not fit in it");
    const struct ws_capsule_section *section = ws_capsule_sections;
    while (section->tag && memcmp(section->tag, tag, WS_CAPSULE_TAG_SIZE) != 0)
        section++;
    if (!section->tag)
        return flags & FLAG_REQUIRED ? too_new(reader, about_section(reader, tag, "is needed, and unknown"))
                                     : WS_OK;
    uint64_t bit = UINT64_C(1) << (section - ws_capsule_sections);
    if (reader->sections_seen & bit)
        return damaged(reader, about_section(reader, tag, "comes twice"));
    reader->sections_seen |= bit;
    struct ws_capsule_wire wire = {.next = body, .end = body + size, .arena = &reader->capsule->arena};
    section->carry(&wire, reader->capsule);
    return wire.is_garbled ? damaged(reader, about_section(reader, tag, "makes no sense")) : WS_OK;
}

enum ws_status ws_capsule_decode(struct ws_capsule *capsule, const void *bytes, size_t size, const char *name,
                                 struct ws_error *error)
{
    struct reader reader = {.capsule = capsule, .name = name, .error = error};
    struct ws_capsule_wire content = {0};
    enum ws_status status = read_header(&reader, bytes, size);
    if (status == WS_OK)
        status = decompress(&reader, (const uint8_t *)bytes + HEADER_SIZE, size - HEADER_SIZE, &content);
    while (status == WS_OK && content.next < content.end)
        status = read_section(&reader, &content);
    const char *flaw = status == WS_OK ? ws_capsule_flaw(capsule) : NULL;
    return flaw ? damaged(&reader, flaw) : status;
}

/* Mapped, so that a huge file that is no capsule costs nothing. */
static enum ws_status load_open_file(struct ws_capsule *capsule, int file, const char *path,
                                     struct ws_error *error)
{
    struct stat info;
    if (fstat(file, &info) != 0 || !S_ISREG(info.st_mode))
        return ws_fail(error, WS_BAD_INPUT, "cannot read `%s`: it is not a regular file", path);
    if (!info.st_size)
        return ws_capsule_decode(capsule, "", 0, path, error);
    void *bytes = mmap(NULL, info.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    if (bytes == MAP_FAILED)
        return ws_fail(error, WS_BAD_INPUT, "cannot read `%s`: %s", path, strerror(errno));
    enum ws_status status = ws_capsule_decode(capsule, bytes, info.st_size, path, error);
    munmap(bytes, info.st_size);
    return status;
}

enum ws_status ws_capsule_load(struct ws_capsule *capsule, const char *path, struct ws_error *error)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return ws_fail(error, WS_BAD_INPUT, "cannot read `%s`: %s", path, strerror(errno));
    enum ws_status status = load_open_file(capsule, file, path, error);
    close(file);
    return status;
}
