#include "frontend/parts.h"

void ptx_parts_add(struct ptx_parts *parts, const char *text, size_t size)
{
    size = strnlen(text, size);
    WS_VEC_PUSH(&parts->sources, (struct ptx_source){NULL, ws_arena_copy(&parts->arena, text, size), size});
}

void ptx_parts_free(struct ptx_parts *parts)
{
    WS_VEC_FREE(&parts->sources);
    ws_arena_free(&parts->arena);
    *parts = (struct ptx_parts){0};
}

struct ptx_module *ptx_parts_link(struct ptx_parts *parts, const char *name, uint32_t architecture,
                                  struct ptx_fatbin_choice *choice, struct ws_error *error)
{
    if (parts->sources.count == 0) {
        ws_fail(error, WS_BAD_INPUT, "`%s` holds no PTX, and warpsim cannot run machine code", name);
        ws_error_help(error, "build it with `-arch=sm_%u`, or add `-gencode arch=compute_%u,code=compute_%u`",
                      architecture, architecture, architecture);
        return NULL;
    }
    for (size_t i = 0; i < parts->sources.count; i++)
        parts->sources.items[i].name =
            parts->sources.count == 1 ? name : ws_arena_printf(&parts->arena, "%s (part %zu)", name, i + 1);
    struct ptx_module *module = ptx_module_load(parts->sources.items, parts->sources.count, error);
    if (module && parts->image) {
        module->image = ws_arena_copy(&module->arena, parts->image, parts->image_size);
        module->image_size = parts->image_size;
    }
    if (module && choice)
        *choice = (struct ptx_fatbin_choice){
            module->architecture, parts->machine_code ? parts->machine_code : module->architecture};
    return module;
}

void ptx_bundle_pack(const struct ptx_parts *parts, struct ws_text *bundle)
{
    ws_text_printf(bundle, PTX_BUNDLE_MAGIC);
    WS_VEC_EACH (source, &parts->sources) {
        ws_text_append(bundle, source->text, source->size);
        ws_text_append(bundle, "", source->size > 0);
    }
    ws_text_append(bundle, "", 1);
}

bool ptx_bundle_unpack(const char *bundle, size_t size, struct ptx_parts *parts)
{
    size_t at = strlen(PTX_BUNDLE_MAGIC), known = parts->sources.count;
    if (size <= at || !ws_bytes_start_with(bundle, size, PTX_BUNDLE_MAGIC))
        return false;
    for (; at < size && bundle[at]; at += WS_VEC_LAST(&parts->sources)->size + 1)
        ptx_parts_add(parts, bundle + at, size - at);
    if (at >= size)
        parts->sources.count = known;
    return at < size;
}
