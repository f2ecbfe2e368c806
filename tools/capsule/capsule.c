#include "tools/capsule/capsule.h"

void ws_capsule_free(struct ws_capsule *capsule)
{
    WS_VEC_EACH (memory, &capsule->memory)
        WS_VEC_FREE(&memory->gaps);
    WS_VEC_FREE(&capsule->ptx);
    WS_VEC_FREE(&capsule->memory);
    WS_VEC_FREE(&capsule->variables);
    WS_VEC_FREE(&capsule->functions);
    WS_VEC_FREE(&capsule->textures);
    WS_VEC_FREE(&capsule->origins);
    WS_VEC_FREE(&capsule->readbacks);
    WS_VEC_FREE(&capsule->sites);
    WS_VEC_FREE(&capsule->texts);
    WS_VEC_FREE(&capsule->omissions);
    ws_arena_free(&capsule->arena);
    *capsule = (struct ws_capsule){0};
}

struct ws_capsule_memory *ws_capsule_memory_at(const struct ws_capsule *capsule, uint64_t address)
{
    size_t low = 0, high = capsule->memory.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (capsule->memory.items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    struct ws_capsule_memory *memory = low ? &capsule->memory.items[low - 1] : NULL;
    return memory && address - memory->address < WS_MAX(memory->size, 1) ? memory : NULL;
}

void ws_capsule_add_module(struct ws_capsule *capsule, const struct ptx_module *module)
{
    struct ws_arena *arena = &capsule->arena;
    for (const struct ptx_source *part = module->sources; part < module->sources + module->source_count;
         part++)
        WS_VEC_PUSH(&capsule->ptx,
                    (struct ptx_source){ws_arena_strdup(arena, part->name),
                                        ws_arena_strndup(arena, part->text, part->size), part->size});
    capsule->image = module->image ? ws_arena_copy(arena, module->image, module->image_size) : NULL;
    capsule->image_size = module->image_size;
}

void ws_capsule_omit(struct ws_capsule *capsule, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *omission = ws_arena_vprintf(&capsule->arena, format, args);
    va_end(args);
    WS_VEC_EACH (known, &capsule->omissions) {
        if (strcmp(*known, omission) == 0)
            return;
    }
    WS_VEC_PUSH(&capsule->omissions, omission);
}

struct ptx_module *ws_capsule_module(const struct ws_capsule *capsule, const struct ptx_function **kernel,
                                     struct ws_error *error)
{
    const struct ws_capsule_launch *launch = &capsule->launch;
    struct ptx_module *module = ptx_module_load(capsule->ptx.items, capsule->ptx.count, error);
    if (!module)
        return NULL;
    module->image = capsule->image;
    module->image_size = capsule->image_size;
    *kernel = ptx_find_kernel(module, launch->kernel);
    if (!*kernel)
        ws_fail(error, WS_BAD_INPUT, "the capsule is damaged: its PTX has no kernel `%s`", launch->kernel);
    else if ((*kernel)->parameter_bytes != launch->parameter_bytes)
        ws_fail(error, WS_BAD_INPUT, "the capsule is damaged: its parameters do not fit `%s`",
                launch->kernel);
    else
        return module;
    ptx_module_free(module);
    return NULL;
}
