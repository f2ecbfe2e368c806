/* Device code: PTX with its debugging information, and the containers that hold it. */
#include "frontend/cubin.h"
#include "frontend/debug_info.h"
#include "frontend/fatbin.h"
#include "tests/frontend/load.h"
#include "tests/parsers/targets.h"

enum { ARCHITECTURE = 90 };

/* Frees the module. */
static bool is_valid(struct test *t, struct ptx_module *module, struct ws_error *error)
{
    if (!module) {
        CHECK(t, "no module", !is_taken(t, error->status, error));
        return false;
    }
    CHECK(t, "the module", module_is_sound(module));
    struct ptx_debug_info info = ptx_debug_info_read(module);
    ptx_debug_info_free(&info);
    bool is_accepted = is_taken(t, ptx_module_validate(module, error), error);
    ptx_module_free(module);
    return is_accepted;
}

static void sow_ptx(struct seeds *seeds)
{
    add_seed_files(seeds, "ptx_samples/*.ptx");
    add_seed_files(seeds, "tests/parsers/seeds/*.ptx");
}

static bool read_ptx(struct test *t, struct input input)
{
    struct ws_error error = {0};
    struct ptx_source source = {"t.ptx", input.bytes, input.size};
    return is_valid(t, ptx_module_load(&source, 1, &error), &error);
}

const struct target ptx_target = {"ptx", sow_ptx, read_ptx};

static void sow_fatbins(struct seeds *seeds)
{
    add_seed_files(seeds, "tests/parsers/seeds/*bin");
}

static bool read_fatbin(struct test *t, struct input input)
{
    struct ws_text cubin = {0};
    ptx_fatbin_machine_code(input.bytes, input.size, ARCHITECTURE, &cubin);
    ws_text_free(&cubin);
    if (ptx_image_kind(input.bytes, input.size) == PTX_IMAGE_CUBIN)
        ptx_cubin_registers((const uint8_t *)input.bytes, input.size, "_Z4flipPKfPf");
    struct ws_error error = {0};
    struct ptx_fatbin_choice choice;
    struct ptx_parts parts = {0};
    struct ptx_module *module = NULL;
    if (ptx_image_gather(input.bytes, input.size, "app", ARCHITECTURE, &parts, &error) == WS_OK)
        module = ptx_parts_link(&parts, "app", ARCHITECTURE, &choice, &error);
    ptx_parts_free(&parts);
    return is_valid(t, module, &error);
}

const struct target fatbin_target = {"fatbin", sow_fatbins, read_fatbin};
