#include "cuda/core/modules.h"

#include "cuda/core/allocations.h"
#include "cuda/core/call_site.h"
#include "cuda/core/refusal.h"

struct symbol {
    struct ws_fatbin *fatbin;
    enum ws_symbol_kind kind;
    const void *shadow;
    const char *name;
    struct ws_loaded_kernel kernel; /* Filled at first use. */
};

/* Never freed: the device and the findings refer to its module. */
struct ws_fatbin {
    const void *wrapper;
    struct ws_program *program; /* NULL until it is loaded. */
    WS_VEC(struct symbol *) symbols;
    struct ws_host_call unloaded_by;
};

struct ws_fatbin *ws_register_fatbin(const void *wrapper)
{
    struct ws_fatbin *fatbin = WS_NEW(struct ws_fatbin);
    fatbin->wrapper = wrapper;
    return fatbin;
}

void ws_register_symbol(struct ws_context *context, struct ws_fatbin *fatbin, enum ws_symbol_kind kind,
                        const void *shadow, const char *name)
{
    struct symbol *symbol = WS_NEW(struct symbol);
    *symbol = (struct symbol){.fatbin = fatbin, .kind = kind, .shadow = shadow, .name = name};
    WS_VEC_PUSH(&fatbin->symbols, symbol);
    /* Files that instantiate the same template share one shadow. The first keeps it. */
    uint64_t *slot = ws_map_at(&context->symbols, (uintptr_t)shadow);
    if (!*slot)
        *slot = (uintptr_t)symbol;
}

/* After dlclose, another library may come to lie at the same addresses. */
void ws_unregister_fatbin(struct ws_context *context, struct ws_fatbin *fatbin)
{
    if (context->is_exiting)
        return;
    WS_VEC_EACH (symbol, &fatbin->symbols) {
        uint64_t *slot = ws_map_at(&context->symbols, (uintptr_t)(*symbol)->shadow);
        if (*slot == (uintptr_t)*symbol)
            *slot = 0;
    }
    ws_map_free(&context->is_wrapper);
}

/* NULL if the compiler dropped it. */
static struct ws_allocation *memory_of(const struct symbol *symbol)
{
    const struct ws_program *program = symbol->fatbin->program;
    const struct ptx_variable *variable = ptx_find_variable(ws_program_module(program), symbol->name);
    return variable ? ws_program_variable(program, variable) : NULL;
}

static void point_at_managed_variables(struct ws_fatbin *fatbin)
{
    WS_VEC_EACH (symbol, &fatbin->symbols) {
        const struct ws_allocation *memory = (*symbol)->kind == WS_SYMBOL_MANAGED ? memory_of(*symbol) : NULL;
        if (memory)
            *(uintptr_t *)(*symbol)->shadow = memory->address;
    }
}

static void put_on_device(struct ws_context *context, struct ws_fatbin *fatbin,
                          const struct ptx_module *module, const struct ptx_fatbin_choice *choice)
{
    struct ws_error error = {0};
    if (!(fatbin->program = ws_device_load(context->device, module, &error)))
        ws_session_fail(context->session, &error);
    ws_session_note_module(context->session, module, choice);
}

void ws_load_fatbin(struct ws_context *context, struct ws_fatbin *fatbin)
{
    if (fatbin->program)
        return;
    struct ws_session *session = ws_context_session(context);
    struct ws_host_location location;
    struct ptx_fatbin_choice choice;
    struct ws_error error = {0};
    ws_locate((uintptr_t)fatbin->wrapper, &location);
    struct ptx_module *module = ptx_fatbin_load_wrapper(fatbin->wrapper, basename(location.path),
                                                        context->gpu->architecture, &choice, &error);
    if (!module)
        ws_session_fail(session, &error);
    put_on_device(context, fatbin, module, &choice);
    point_at_managed_variables(fatbin);
}

struct ws_fatbin *ws_adopt_module(struct ws_context *context, const struct ptx_module *module,
                                  const struct ptx_fatbin_choice *choice)
{
    struct ws_fatbin *fatbin = WS_NEW(struct ws_fatbin);
    put_on_device(context, fatbin, module, choice);
    return fatbin;
}

const struct ws_program *ws_fatbin_program(const struct ws_fatbin *fatbin)
{
    return fatbin->program;
}

/* With no host function to stand for it, a kernel is its own shadow. */
const void *ws_shadow_of_kernel(struct ws_context *context, struct ws_fatbin *fatbin, const char *name)
{
    const struct ptx_function *function = ptx_find_kernel(ws_program_module(fatbin->program), name);
    if (!function)
        return NULL;
    if (!ws_map_find(&context->symbols, (uintptr_t)function))
        ws_register_symbol(context, fatbin, WS_SYMBOL_KERNEL, function, function->name);
    return function;
}

void ws_unload_fatbin(struct ws_fatbin *fatbin, struct ws_host_call call)
{
    fatbin->unloaded_by = call;
}

static struct symbol *find_loaded(struct ws_context *context, const void *shadow)
{
    const uint64_t *slot = ws_map_find(&context->symbols, (uintptr_t)shadow);
    struct symbol *symbol = slot ? (struct symbol *)*slot : NULL;
    if (symbol)
        ws_load_fatbin(context, symbol->fatbin);
    return symbol;
}

static uint32_t constant_bytes_of(const struct ptx_module *module)
{
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < module->variable_count; i++) {
        if (module->variables[i].space == PTX_CONST)
            bytes = ws_align_up(bytes, module->variables[i].alignment) + module->variables[i].size;
    }
    return bytes;
}

static enum cuda_error resolve_kernel(struct ws_call *call, struct symbol *symbol)
{
    struct ws_program *program = symbol->fatbin->program;
    const struct ptx_function *function = ptx_find_kernel(ws_program_module(program), symbol->name);
    if (!function)
        return ws_refuse(call, cudaErrorInvalidDeviceFunction,
                         "a kernel must exist whether or not `__CUDA_ARCH__` is defined",
                         "the PTX for %s has no kernel `%s`", ws_program_module(program)->target,
                         symbol->name);
    struct ws_kernel_needs needs = ws_kernel_needs(program, function);
    /* A GPU answers with the whole module's constants, and takes no account of `.reqntid`. */
    needs.constant_bytes = constant_bytes_of(ws_program_module(program));
    if (function->required_threads.x)
        needs.max_threads = call->context->gpu->threads_per_block;
    uint32_t allowance = call->context->gpu->shared_per_block;
    symbol->kernel = (struct ws_loaded_kernel){
        .fatbin = symbol->fatbin,
        .program = program,
        .function = function,
        .needs = needs,
        .dynamic_shared_limit = allowance - WS_MIN(allowance, needs.static_shared_bytes),
        .shared_carveout = -1,
    };
    return cudaSuccess;
}

enum cuda_error ws_find_kernel(struct ws_call *call, const void *shadow, struct ws_loaded_kernel **kernel)
{
    const char *help =
        call->is_driver ? "check that `cuModuleGetFunction` succeeded" : "pass a `__global__` function";
    if (!shadow)
        return ws_refuse(call, cudaErrorInvalidDeviceFunction, help, "the kernel is null");
    struct symbol *symbol = find_loaded(call->context, shadow);
    if (!symbol || symbol->kind != WS_SYMBOL_KERNEL)
        return ws_refuse(call, cudaErrorInvalidResourceHandle, help, "the function is not a kernel");
    if (!symbol->kernel.function)
        WS_TRY(resolve_kernel(call, symbol));
    *kernel = &symbol->kernel;
    call->kernel = symbol->kernel.function;
    if (!symbol->fatbin->unloaded_by.name)
        return cudaSuccess;
    call->destroyed_by = symbol->fatbin->unloaded_by;
    return ws_refuse(call, cudaErrorInvalidResourceHandle, "unload it only after its last use",
                     "the kernel's module was unloaded by `%s`", call->destroyed_by.name);
}

enum cuda_error ws_find_variable(struct ws_call *call, const void *shadow, struct ws_allocation **variable)
{
    const struct symbol *symbol = find_loaded(call->context, shadow);
    /* Host code names a managed variable by its real address. */
    *variable = symbol ? memory_of(symbol) : ws_find_allocation(call->context, (uintptr_t)shadow);
    if (*variable && (*variable)->is_variable && (symbol || (*variable)->kind == WS_MEMORY_MANAGED))
        return cudaSuccess;
    return ws_refuse(call, cudaErrorInvalidSymbol,
                     "pass the variable itself, not its address or its name in quotes",
                     "the symbol is not a `__device__`, `__constant__` or `__managed__` variable");
}
