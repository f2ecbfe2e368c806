#include "tools/compare/subject.h"

#include "sim/program.h"

size_t ws_buffer_at(const struct ws_subject *subject, uint64_t address)
{
    size_t low = 0, high = subject->buffers.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (subject->buffers.items[middle].memory->address < address)
            low = middle + 1;
        else
            high = middle;
    }
    bool is_there = low < subject->buffers.count && subject->buffers.items[low].memory->address == address;
    return is_there ? low : subject->buffers.count;
}

uint32_t ws_parameter_into(const struct ws_subject *subject, const struct ws_capsule_memory *memory)
{
    const struct ptx_function *kernel = subject->code.kernel;
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        const struct ptx_variable *parameter = &subject->code.module->variables[kernel->parameters[i].index];
        uint64_t pointer = 0;
        if (parameter->size == sizeof pointer)
            memcpy(&pointer, subject->capsule->launch.parameters + parameter->offset, sizeof pointer);
        if (pointer - memory->address < memory->size)
            return i;
    }
    return PTX_NO_INDEX;
}

uint64_t ws_subject_function_address(const struct ws_subject *subject, uint32_t function)
{
    WS_VEC_EACH (foreign, &subject->capsule->functions) {
        if (foreign->index == function)
            return foreign->address;
    }
    return ws_function_address(&(struct ws_program){.code_address = subject->capsule->device.code_address},
                               function);
}

static void name_variables(struct ws_subject *subject)
{
    const struct ptx_module *module = subject->code.module;
    const struct ws_capsule *capsule = subject->capsule;
    struct ws_map uses = {0};
    WS_VEC_EACH (variable, &capsule->variables)
        ++*ws_map_at_name(&uses, variable->symbol);
    for (size_t i = 0, next = 0; i < module->variable_count && next < capsule->variables.count; i++) {
        const struct ptx_variable *variable = &module->variables[i];
        if (!ws_variable_has_memory(variable))
            continue;
        size_t index = ws_buffer_at(subject, capsule->variables.items[next++].address);
        if (index == subject->buffers.count)
            continue;
        subject->buffers.items[index].variable = variable;
        subject->buffers.items[index].is_hidden =
            variable->function != PTX_NO_INDEX || *ws_map_at_name(&uses, variable->name) > 1;
    }
    ws_map_free(&uses);
}

/* Marks the functions whose address a variable starts with. The driver tells where those are. */
static bool *anchored_functions(struct ws_subject *subject)
{
    bool *is_anchored = WS_ARENA_NEW(&subject->arena, bool, subject->code.module->function_count);
    WS_VEC_EACH (buffer, &subject->buffers) {
        for (uint32_t i = 0; buffer->variable && !buffer->is_hidden && i < buffer->variable->relocation_count;
             i++) {
            if (ws_is_anchor(&buffer->variable->relocations[i]))
                is_anchored[buffer->variable->relocations[i].target.index] = true;
        }
    }
    return is_anchored;
}

static bool holds_loose_function(const struct ws_subject *subject, const bool *is_anchored,
                                 const uint8_t *bytes, uint64_t size)
{
    struct ws_program program = {.module = subject->code.module,
                                 .code_address = subject->capsule->device.code_address};
    for (uint64_t at = 0, word; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        uint32_t function =
            word - WS_CODE_WINDOW < WS_WINDOW_SIZE ? ws_function_at(&program, word) : PTX_NO_INDEX;
        if (function != PTX_NO_INDEX && subject->code.is_pointed_at[function] && !is_anchored[function])
            return true;
    }
    return false;
}

static bool state_holds_loose_function(struct ws_subject *subject)
{
    const struct ws_capsule_launch *launch = &subject->capsule->launch;
    if (!memchr(subject->code.is_pointed_at, true, subject->code.module->function_count))
        return false;
    const bool *is_anchored = anchored_functions(subject);
    WS_VEC_EACH (buffer, &subject->buffers) {
        if (holds_loose_function(subject, is_anchored, buffer->memory->bytes, buffer->memory->size))
            return true;
    }
    return holds_loose_function(subject, is_anchored, launch->parameters, launch->parameter_bytes);
}

enum ws_status ws_subject_open(struct ws_subject *subject, struct ws_error *error)
{
    const struct ws_capsule *capsule = subject->capsule;
    const struct ptx_module *module =
        ws_cached_module(subject->modules, capsule->ptx.items, capsule->ptx.count, error);
    if (!module)
        return error->status;
    const struct ptx_function *kernel = ptx_find_function(module, capsule->launch.kernel);
    if (!kernel || !kernel->is_kernel)
        return ws_fail(error, WS_BAD_INPUT, "the PTX has no kernel `%s`", capsule->launch.kernel);
    subject->code = ws_kernel_code_of(module, kernel, &subject->arena);
    WS_VEC_EACH (memory, &capsule->memory) {
        if (memory->presence == WS_CAPSULE_HELD)
            WS_VEC_PUSH(&subject->buffers, (struct ws_subject_buffer){.memory = memory});
    }
    name_variables(subject);
    subject->needs_portable_code = state_holds_loose_function(subject);
    return WS_OK;
}

void ws_subject_close(struct ws_subject *subject)
{
    WS_VEC_FREE(&subject->buffers);
    ws_arena_free(&subject->arena);
    ws_module_cache_trim(subject->modules);
}

struct ws_bytes ws_empty_log(const struct ws_trace_plan *plan, struct ws_arena *arena)
{
    uint64_t size = plan->thread_count * ws_slot_bytes(plan), cursor = -plan->skipped;
    uint8_t *log = ws_arena_alloc(arena, size);
    for (uint64_t at = 0; at < size; at += ws_slot_bytes(plan))
        memcpy(log + at, &cursor, sizeof cursor);
    return (struct ws_bytes){log, size};
}
