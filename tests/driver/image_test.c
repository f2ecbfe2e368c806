#include "frontend/fatbin.h"
#include "tests/harness.h"

#define BYTES(text) text, sizeof(text) - 1

static void test_gathering(struct test *t)
{
    static const struct {
        const char *name, *bytes;
        size_t size;
        enum ptx_image_kind kind;
        int parts; /* -1 for an error. */
    } cases[] = {
        {"empty", BYTES(""), PTX_IMAGE_TEXT, 1},
        {"half a magic number",
         BYTES("\x7f"
               "E"),
         PTX_IMAGE_TEXT, 1},
        {"a cubin's start",
         BYTES("\x7f"
               "ELF\2\1"),
         PTX_IMAGE_CUBIN, 0},
        {"a fatbin's start", BYTES(PTX_FATBIN_MAGIC "\1"), PTX_IMAGE_FATBIN, -1},
        {"a wrapper in a file", BYTES(PTX_WRAPPER_MAGIC "\1\0\0\0pointers"), PTX_IMAGE_TEXT, 1},
        {"an archive", BYTES("!<arch>\nno device code"), PTX_IMAGE_HOST_CODE, 0},
        {"an archive that is cut short", BYTES("!<arch>\n" PTX_FATBIN_MAGIC "\1\0\x10\0\x40\0\0\0\0\0\0\0"),
         PTX_IMAGE_HOST_CODE, -1},
        {"a bundle", BYTES("warpsim PTX bundle 1\none\0two\0\0"), PTX_IMAGE_BUNDLE, 2},
        {"a bundle without its end", BYTES("warpsim PTX bundle 1\none\0two\0"), PTX_IMAGE_BUNDLE, -1},
        {"a bundle cut inside a part", BYTES("warpsim PTX bundle 1\non"), PTX_IMAGE_BUNDLE, -1},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct ptx_parts parts = {0};
        struct ws_error error = {0};
        /* Of the exact size, so that a sanitizer sees a read past the end. */
        void *image = memcpy(ws_calloc(WS_MAX(cases[i].size, 1), 1), cases[i].bytes, cases[i].size);
        CHECK_EQ(t, cases[i].name, ptx_image_kind(image, cases[i].size), cases[i].kind);
        bool failed = ptx_image_gather(image, cases[i].size, "image", 90, &parts, &error) != WS_OK;
        CHECK_EQ(t, cases[i].name, failed ? -1 : (int)parts.sources.count, cases[i].parts);
        ptx_parts_free(&parts);
        free(image);
    }
}

static void test_bundle_links(struct test *t)
{
    struct ptx_parts parts = {0};
    struct ws_text bundle = {0};
    struct ws_error error = {0};
    ptx_parts_add(&parts, ".version 8.0 .target sm_90 .extern .func f(); .entry k() { call f; }",
                  PTX_UNSIZED);
    ptx_parts_add(&parts, "", PTX_UNSIZED);
    ptx_parts_add(&parts, ".version 8.0 .target sm_90 .visible .func f() { ret; }", PTX_UNSIZED);
    ptx_bundle_pack(&parts, &bundle);
    ptx_parts_free(&parts);
    CHECK_EQ(t, "status", ptx_image_gather(bundle.chars, PTX_UNSIZED, "bundle", 90, &parts, &error), WS_OK);
    struct ptx_module *module = ptx_parts_link(&parts, "bundle", 90, NULL, &error);
    if (CHECK_EQ_TEXT(t, "error", error.message, "")) {
        CHECK(t, "defined by the last part", ptx_find_function(module, "f")->is_defined);
        ptx_module_free(module);
    }
    ws_text_free(&bundle);
    ptx_parts_free(&parts);
}

TEST_MAIN(TEST_CASE(test_gathering), TEST_CASE(test_bundle_links))
