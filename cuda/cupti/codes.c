/* Follows the device code that the program loads. Its PTX is parsed only for a launch that is selected. */
#include <errno.h>

#include "base/file.h"
#include "base/gpu.h"
#include "cuda/cupti/observer.h"
#include "frontend/image.h"

struct code {
    const void *image; /* If it will outlive the handle. Otherwise its PTX is gathered at once. */
    struct ptx_parts parts;
    const char *name;
    struct ptx_module *module; /* NULL until it is needed. */
    struct ws_error *error;    /* Why it has none, once that is known. */
    bool is_library;
};

/* Each struct here is the start of a call's arguments. */
struct loading {
    void *const *handle;
    const void *image; /* Or the path of a file. */
};

struct link_input {
    void *link;
    int type;
    const void *image; /* Or the path of a file, with no size. */
    size_t size;
};

struct link_output {
    void *link;
    void *const *cubin;
    const size_t *size;
};

enum { IS_FILE = 1, IS_LIBRARY = 2 };

static uint32_t architecture_of(const struct ws_observer_state *state)
{
    return state->uplink.settings.gpu.architecture;
}

static struct code *find_code(const struct ws_map *codes, uint64_t key)
{
    const uint64_t *known = ws_map_find(codes, key);
    return known ? (struct code *)(uintptr_t)*known : NULL;
}

static void drop_code(struct ws_map *codes, uint64_t key)
{
    struct code *code = find_code(codes, key);
    if (!code)
        return;
    ptx_module_free(code->module);
    ptx_parts_free(&code->parts);
    free(code->error);
    free(code);
    *ws_map_at(codes, key) = 0;
}

static struct code *new_code(struct ws_map *codes, uint64_t key)
{
    struct code *code = WS_NEW(struct code);
    code->name = program_invocation_short_name;
    drop_code(codes, key);
    *ws_map_at(codes, key) = (uintptr_t)code;
    return code;
}

static void keep_error(struct code *code, const struct ws_error *error)
{
    if (!code->error)
        *(code->error = WS_NEW(struct ws_error)) = *error;
}

/* What the driver linked has lost its PTX, which its inputs had. */
static void take_linked_sources(const struct ws_observer_state *state, struct ptx_parts *parts)
{
    const struct code *link =
        parts->image && state->linked.count
            ? find_code(&state->linked, ws_hash_bytes(0, parts->image, parts->image_size))
            : NULL;
    if (!link || !link->parts.sources.count)
        return;
    parts->sources.count = 0;
    WS_VEC_EACH (source, &link->parts.sources)
        ptx_parts_add(parts, source->text, source->size);
}

static void gather(const struct ws_observer_state *state, struct code *code, const void *image, size_t size)
{
    struct ptx_parts *parts = &code->parts;
    struct ws_error error;
    parts->image = NULL;
    if (ptx_image_gather(image, size, code->name, architecture_of(state), parts, &error) != WS_OK)
        keep_error(code, &error);
    if (parts->image)
        parts->image = ws_arena_copy(&parts->arena, parts->image, parts->image_size);
}

static void gather_file(const struct ws_observer_state *state, struct code *code, const char *path)
{
    struct ws_text content = {0};
    struct ws_error error;
    code->name = ws_arena_strdup(&code->parts.arena, basename(path));
    if (ws_read_file(path, &content, &error) == WS_OK)
        gather(state, code, ws_text_chars(&content), content.length);
    else
        keep_error(code, &error);
    ws_text_free(&content);
}

static void on_load(const struct ws_seen_call *call)
{
    const struct loading *loading = call->call->arguments;
    struct code *code = new_code(&call->state->codes, (uintptr_t)*loading->handle);
    struct ws_loaded_place place = ws_loaded_place((uintptr_t)loading->image);
    code->name = place.file && *place.file ? place.file : code->name;
    code->is_library = call->variant & IS_LIBRARY;
    if (call->variant & IS_FILE)
        gather_file(call->state, code, loading->image);
    else if (ptx_image_kind(loading->image, PTX_UNSIZED) == PTX_IMAGE_WRAPPER ||
             (place.file && !place.is_writable))
        code->image = loading->image;
    else
        gather(call->state, code, loading->image, PTX_UNSIZED);
}

static void on_unload(const struct ws_seen_call *call)
{
    drop_code(&call->state->codes, *(const uint64_t *)call->call->arguments);
}

static void on_link_input(const struct ws_seen_call *call)
{
    const struct link_input *input = call->call->arguments;
    struct code *link = find_code(&call->state->codes, (uintptr_t)input->link);
    link = link ? link : new_code(&call->state->codes, (uintptr_t)input->link);
    if (call->variant & IS_FILE)
        gather_file(call->state, link, input->image);
    else
        gather(call->state, link, input->image, input->size);
}

static void on_link_complete(const struct ws_seen_call *call)
{
    const struct link_output *output = call->call->arguments;
    struct ws_observer_state *state = call->state;
    uint64_t *link = ws_map_at(&state->codes, (uintptr_t)output->link);
    if (!output->cubin || !output->size)
        return;
    uint64_t hash = ws_hash_bytes(0, *output->cubin, *output->size);
    drop_code(&state->linked, hash);
    *ws_map_at(&state->linked, hash) = *link;
    *link = 0;
}

/* A function that came from a library knows only its module. */
static struct code *code_of_module(const struct ws_observer_state *state, void *module)
{
    struct code *code = find_code(&state->codes, (uintptr_t)module);
    for (size_t i = 0; !code && i < state->codes.capacity; i++) {
        const struct ws_map_entry *entry = &state->codes.entries[i];
        struct code *candidate = (struct code *)(uintptr_t)entry->value;
        void *its_module = NULL;
        if (entry->name && candidate && candidate->is_library &&
            state->vendor.cuLibraryGetModule(&its_module, (void *)(uintptr_t)entry->key) == 0 &&
            its_module == module)
            code = candidate;
    }
    return code;
}

static void parse(const struct ws_observer_state *state, struct code *code)
{
    struct ws_error error;
    if (code->image)
        gather(state, code, code->image, PTX_UNSIZED);
    take_linked_sources(state, &code->parts);
    if (!code->error &&
        !(code->module = ptx_parts_link(&code->parts, code->name, architecture_of(state), NULL, &error)))
        keep_error(code, &error);
}

const struct ptx_module *ws_seen_module(struct ws_observer_state *state, void *library, void *module,
                                        struct ws_error *error)
{
    struct code *code =
        library ? find_code(&state->codes, (uintptr_t)library) : code_of_module(state, module);
    if (!code) {
        ws_fail(error, WS_UNSUPPORTED, "its code was loaded in a way that CUPTI does not report");
        return NULL;
    }
    if (!code->module && !code->error)
        parse(state, code);
    if (code->error)
        *error = *code->error;
    return code->module;
}

const struct ws_hook ws_code_hooks[] = {
    {"cuModuleLoad", on_load, IS_FILE},
    {"cuModuleLoadData", on_load},
    {"cuModuleLoadDataEx", on_load},
    {"cuModuleLoadFatBinary", on_load},
    {"cuLibraryLoadData", on_load, IS_LIBRARY},
    {"cuLibraryLoadFromFile", on_load, IS_LIBRARY | IS_FILE},
    {"cuLinkAddData_v2", on_link_input},
    {"cuLinkAddFile_v2", on_link_input, IS_FILE},
    {"cuLinkComplete", on_link_complete},
    {"cuModuleUnload", .before = on_unload},
    {"cuLibraryUnload", .before = on_unload},
    {"cuLinkDestroy", .before = on_unload},
    {0},
};
