#include "cli/debug/preview.h"

#include "base/file.h"
#include "cli/bare/ptx_file.h"
#include "cli/fatbins.h"
#include "frontend/fatbin.h"
#include "tools/capsule/file.h"

static void keep(struct ws_preview *preview, const struct ptx_module *module)
{
    if (module)
        ws_index_module(&preview->code, module);
}

static void read_fatbins(struct ws_preview *preview, const struct ws_text *bytes)
{
    struct ptx_fatbin_choice choice;
    struct ws_error left_out;
    for (struct ws_found_fatbin found = {0}; ws_next_fatbin(bytes, &found);)
        keep(preview, ptx_fatbin_load(bytes->chars + found.offset, found.size, basename(preview->program),
                                      preview->architecture, &choice, &left_out));
}

static void read_file(struct ws_preview *preview, const char *path)
{
    struct ws_text bytes = {0};
    struct ws_error left_out;
    ws_read_file(path, &bytes, &left_out);
    if (preview->program)
        read_fatbins(preview, &bytes);
    else
        keep(preview, ws_load_ptx_text(path, &bytes, preview->architecture, &left_out));
    ws_text_free(&bytes);
}

static void read_capsule(struct ws_preview *preview, const char *path)
{
    struct ws_capsule capsule = {0};
    const struct ptx_function *kernel = NULL;
    struct ws_error left_out;
    if (ws_capsule_load(&capsule, path, &left_out) == WS_OK)
        keep(preview, ws_capsule_module(&capsule, &kernel, &left_out));
    ws_capsule_free(&capsule);
}

struct ws_code_index *ws_preview_code(struct ws_preview *preview)
{
    if (preview->is_read)
        return &preview->code;
    preview->is_read = true;
    if (preview->program)
        read_file(preview, preview->program);
    WS_VEC_EACH (path, preview->files) {
        if (ws_ends_with(*path, WS_CAPSULE_SUFFIX))
            read_capsule(preview, *path);
        else
            read_file(preview, *path);
    }
    return &preview->code;
}

void ws_preview_free(struct ws_preview *preview)
{
    WS_VEC_EACH (module, &preview->code.modules)
        ptx_module_free((struct ptx_module *)*module);
    ws_code_index_free(&preview->code);
}
