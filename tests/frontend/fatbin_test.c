/* Fatbins, built here byte by byte in the layout that nvcc 13 writes. */
#include <elf.h>
#include <lz4.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#include "base/alloc.h"
#include "frontend/fatbin.h"
#include "tests/frontend/load.h"

enum kind { END, PTX, CUBIN, CUBIN_WITH_PTX };
enum { LZ4 = 0x2000, ZSTD = 0x8000, SPECIFIC = 0x100000 };
enum { ROOM = 4096, FATBIN_HEADER = 16, ENTRY_HEADER = 80, MOST_ENTRIES = 4 };

struct entry {
    enum kind kind;
    uint32_t architecture, flags;
    const char *text; /* What follows the PTX's header. */
};

struct bytes {
    uint8_t *data;
    size_t size;
};

static void put(uint8_t *at, uint64_t value, size_t size)
{
    memcpy(at, &value, size);
}

static struct bytes make_cubin(struct test *t, const char *ptx, bool keeps_ptx)
{
    static const char names[] = "\0.nv_debug_ptx_txt.1234\0.text";
    struct image {
        Elf64_Ehdr header;
        Elf64_Shdr sections[2];
        char names[sizeof names];
        char text[256];
    } *image = WS_ARENA_NEW(&t->arena, struct image, 1);
    image->header = (Elf64_Ehdr){.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64},
                                 .e_shoff = offsetof(struct image, sections),
                                 .e_shentsize = sizeof(Elf64_Shdr),
                                 .e_shnum = 2};
    image->sections[0] = (Elf64_Shdr){.sh_offset = offsetof(struct image, names), .sh_size = sizeof names};
    image->sections[1] = (Elf64_Shdr){.sh_name = keeps_ptx ? 1 : sizeof names - sizeof ".text",
                                      .sh_offset = offsetof(struct image, text),
                                      .sh_size = strlen(ptx)};
    memcpy(image->names, names, sizeof names);
    for (size_t i = 0; ptx[i]; i++)
        image->text[i] = ptx[i] == '\n' ? '\0' : ptx[i];
    return (struct bytes){(uint8_t *)image, sizeof *image};
}

static size_t write_entry(struct test *t, uint8_t *out, const struct entry *entry)
{
    char *ptx =
        ws_arena_printf(&t->arena, "// comment\n.version 9.0\n.target sm_%u%s\n%s\n", entry->architecture,
                        entry->flags & SPECIFIC ? "a" : "", entry->text ? entry->text : ".entry k() {}");
    struct bytes plain = entry->kind == PTX ? (struct bytes){(uint8_t *)ptx, strlen(ptx) + 1}
                                            : make_cubin(t, ptx, entry->kind == CUBIN_WITH_PTX);
    uint8_t *payload = out + ENTRY_HEADER;
    size_t packed = 0;
    if (entry->flags & ZSTD)
        packed = ZSTD_compress(payload, ROOM, plain.data, plain.size, 1);
    else if (entry->flags & LZ4)
        packed = LZ4_compress_default((char *)plain.data, (char *)payload, (int)plain.size, ROOM);
    else
        memcpy(payload, plain.data, plain.size);
    size_t padded = ws_align_up(packed ? packed : plain.size, 8);
    put(out, entry->kind == PTX ? 1 : 2, 2);
    put(out + 4, ENTRY_HEADER, 4);
    put(out + 8, padded, 8);
    put(out + 16, packed, 4);
    put(out + 28, entry->architecture, 4);
    put(out + 40, entry->flags | 0x11, 8);
    put(out + 56, packed ? plain.size : 0, 8);
    return ENTRY_HEADER + padded;
}

static struct bytes make_fatbin(struct test *t, const struct entry *entries)
{
    struct bytes fatbin = {ws_arena_alloc(&t->arena, ROOM * (MOST_ENTRIES + 1)), FATBIN_HEADER};
    for (; entries->kind != END; entries++)
        fatbin.size += write_entry(t, fatbin.data + fatbin.size, entries);
    put(fatbin.data, 0x00100001ba55ed50, 8);
    put(fatbin.data + 8, fatbin.size - FATBIN_HEADER, 8);
    return fatbin;
}

#define NO_PTX                                                                  \
    "warpsim: error: `app` holds no PTX, and warpsim cannot run machine code\n" \
    "  help: build it with `-arch=sm_90`, or add `-gencode arch=compute_90,code=compute_90`\n"

/* Frees the module. */
static const char *describe_result(struct test *t, struct ptx_module *module,
                                   const struct ptx_fatbin_choice *choice, const struct ws_error *error)
{
    if (!module)
        return printed_error(t, error);
    const char *text =
        ws_arena_printf(&t->arena, "%s %u/%u", module->target, choice->architecture, choice->gpu_would_run);
    for (uint32_t i = 0; i < module->function_count; i++)
        text = ws_arena_printf(&t->arena, "%s %s%s", text, module->functions[i].name,
                               module->functions[i].is_defined ? "" : "?");
    ptx_module_free(module);
    return text;
}

/* From a copy of exactly `size` bytes, so that a sanitizer sees any read beyond them. */
static const char *load_fatbin(struct test *t, const uint8_t *data, size_t size)
{
    struct ws_error error = {0};
    struct ptx_fatbin_choice choice;
    void *copy = memcpy(ws_calloc(size, 1), data, size);
    struct ptx_module *module = ptx_fatbin_load(copy, size, "app", 90, &choice, &error);
    free(copy);
    return describe_result(t, module, &choice, &error);
}

static void test_choice(struct test *t)
{
    static const struct {
        const char *name;
        struct entry entries[MOST_ENTRIES];
        const char *want;
    } cases[] = {
        {"plain", {{PTX, 75, 0, NULL}}, "sm_75 75/75 k"},
        {"zstd", {{CUBIN, 75, ZSTD, NULL}, {PTX, 75, ZSTD, NULL}}, "sm_75 75/75 k"},
        {"LZ4", {{PTX, 90, LZ4, NULL}}, "sm_90 90/90 k"},
        {"highest that fits", {{PTX, 75, 0, NULL}, {PTX, 100, 0, NULL}, {PTX, 86, 0, NULL}}, "sm_86 86/86 k"},
        {"specific", {{PTX, 90, 0, NULL}, {PTX, 90, SPECIFIC, NULL}}, "sm_90a 90/90 k"},
        {"only newer", {{PTX, 120, 0, NULL}, {PTX, 100, 0, NULL}}, "sm_100 100/100 k"},
        {"the GPU has better", {{PTX, 75, 0, NULL}, {CUBIN_WITH_PTX, 90, 0, NULL}}, "sm_75 75/90 k"},
        {"inside a cubin", {{CUBIN, 90, 0, NULL}, {CUBIN_WITH_PTX, 80, ZSTD, NULL}}, "sm_80 80/90 k"},
        {"machine code alone", {{CUBIN, 90, 0, NULL}}, NO_PTX},
        {"no entries", {{END, 0, 0, NULL}}, NO_PTX},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct bytes fatbin = make_fatbin(t, cases[i].entries);
        CHECK_EQ_TEXT(t, cases[i].name, load_fatbin(t, fatbin.data, fatbin.size), cases[i].want);
    }
}

static const void *single(struct test *t, enum kind kind, uint32_t architecture, const char *text)
{
    return make_fatbin(t, (struct entry[]){{kind, architecture, ZSTD, text}, {END, 0, 0, NULL}}).data;
}

static void test_wrappers(struct test *t)
{
    const void *linked = single(t, CUBIN, 90, NULL);
    const void *parts[] = {
        single(t, PTX, 80, ".extern .func f(); .extern .func launch(); .visible .entry k() {}"),
        single(t, CUBIN, 90, NULL),
        single(t, CUBIN_WITH_PTX, 80, ".visible .func f() {}"),
        single(t, PTX, 121, ".extern .func __cuda_syscall_cnpv2Launch(); .visible .func launch() {}"),
        NULL,
    };
    const struct {
        struct {
            uint32_t magic, version;
            const void *fatbin, *parts;
        } wrapper;
        const char *want;
    } cases[] = {
        {{0x466243b1, 1, single(t, PTX, 75, NULL), NULL}, "sm_75 75/75 k"},
        {{0x466243b1, 2, linked, parts}, "sm_80 80/90 f launch? k"},
        {{0x466243b1, 2, linked, parts + 3}, NO_PTX},
        {{0x466243b1, 3, linked, NULL},
         "warpsim: error: `app` wraps its device code in the unknown version 3\n"},
        {{0x12345678, 1, linked, NULL},
         "warpsim: error: the device code in `app` is damaged: what was registered is not a fatbin's wrapper\n"
         "  help: build or copy the file again\n"},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct ws_error error = {0};
        struct ptx_fatbin_choice choice;
        struct ptx_module *module = ptx_fatbin_load_wrapper(&cases[i].wrapper, "app", 90, &choice, &error);
        CHECK_EQ_TEXT(t, "wrapper", describe_result(t, module, &choice, &error), cases[i].want);
    }
}

static void test_damage(struct test *t)
{
    static const struct entry cases[][2] = {{{PTX, 90, 0, NULL}},
                                            {{PTX, 90, ZSTD, NULL}},
                                            {{PTX, 90, LZ4, NULL}},
                                            {{CUBIN_WITH_PTX, 90, 0, NULL}}};
    static const uint8_t flips[] = {0x01, 0x20, 0x80, 0xff};
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct bytes fatbin = make_fatbin(t, cases[i]);
        for (size_t at = 0; at < fatbin.size; at++) {
            CHECK_CONTAINS(t, "cut", load_fatbin(t, fatbin.data, at), "the device code in `app` is damaged");
            for (size_t flip = 0; flip < ARRAY_LEN(flips); flip++) {
                fatbin.data[at] ^= flips[flip];
                const char *result = load_fatbin(t, fatbin.data, fatbin.size);
                CHECK(t, "a module or an error", strstr(result, "/") || strstr(result, "error: "));
                fatbin.data[at] ^= flips[flip];
            }
        }
    }
}

TEST_MAIN(TEST_CASE(test_choice), TEST_CASE(test_wrappers), TEST_CASE(test_damage))
