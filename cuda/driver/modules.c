/* Modules and libraries, which are the same thing here: contexts share the device, so a library is loaded
 * once. */
#include <stdio.h>

#include "cuda/driver/calls.h"
#include "cuda/driver/jit.h"

static void unload(struct ws_call *call, void *fatbin)
{
    ws_unload_fatbin(fatbin, call->site);
}

static const struct ws_handle_kind module_kind = {"module or library", cudaErrorInvalidResourceHandle, unload,
                                                  true};

/* A fatbin that the runtime registered gets its handle only if the program asks for it. */
static ws_handle handle_of(struct ws_call *call, struct ws_fatbin *fatbin)
{
    static struct ws_map handles;
    uint64_t *handle = ws_map_at(&handles, (uintptr_t)fatbin);
    return *handle ? *handle : (*handle = ws_create_handle(call, &module_kind, fatbin));
}

static enum cuda_error load_parts(struct ws_call *call, ws_handle *handle, struct ptx_parts *parts,
                                  const char *name, struct ws_jit_log log)
{
    struct ptx_fatbin_choice choice;
    struct ws_error error = {0};
    struct ptx_module *module = ws_link_ptx(call, parts, name, &choice, &error);
    if (!module)
        return ws_jit_failure(call, cudaErrorInvalidPtx, &error, log);
    *handle = handle_of(call, ws_adopt_module(call->context, module, parts->image ? &choice : NULL));
    return cudaSuccess;
}

static enum cuda_error load(struct ws_call *call, ws_handle *handle, const void *image, size_t size,
                            const char *name, struct ws_jit_options options)
{
    struct ptx_parts parts = {0};
    struct ws_jit_log log;
    WS_TRY(ws_require(call, handle, "the result"));
    WS_TRY(ws_read_jit_options(call, options, &log));
    enum cuda_error error = ws_gather_ptx(call, image, size, name, &parts, log);
    error = error ? error : load_parts(call, handle, &parts, name, log);
    ptx_parts_free(&parts);
    return error;
}

static enum cuda_error load_file(struct ws_call *call, ws_handle *handle, const char *path,
                                 struct ws_jit_options options)
{
    struct ws_text image = {0};
    WS_TRY(ws_read_image_file(call, path, &image));
    enum cuda_error error = load(call, handle, ws_text_chars(&image), image.length, path, options);
    ws_text_free(&image);
    return error;
}

enum cuda_error ws_cuModuleLoadDataEx(struct ws_call *call, ws_handle *module, const void *image,
                                      unsigned count, const int *keys, void **values)
{
    static unsigned loads;
    char name[32];
    snprintf(name, sizeof name, "module %u", ++loads);
    return load(call, module, image, PTX_UNSIZED, name, (struct ws_jit_options){count, keys, values});
}

enum cuda_error ws_cuModuleLoadData(struct ws_call *call, ws_handle *module, const void *image)
{
    return ws_cuModuleLoadDataEx(call, module, image, 0, NULL, NULL);
}

enum cuda_error ws_cuModuleLoad(struct ws_call *call, ws_handle *module, const char *path)
{
    return load_file(call, module, path, (struct ws_jit_options){0});
}

static enum cuda_error check_library_options(struct ws_call *call, const int *keys, void **values,
                                             unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        WS_TRY(ws_require(call, keys, "the library's options"));
        WS_TRY(ws_require(call, values, "the library's options' values"));
        if (keys[i] != CU_LIBRARY_BINARY_IS_PRESERVED)
            ws_unsupported_number(call, "library option", keys[i]);
    }
    return cudaSuccess;
}

enum cuda_error ws_cuLibraryLoadData(struct ws_call *call, ws_handle *library, const void *image,
                                     const int *jit_keys, void **jit_values, unsigned jit_count,
                                     const int *keys, void **values, unsigned count)
{
    WS_TRY(check_library_options(call, keys, values, count));
    return ws_cuModuleLoadDataEx(call, library, image, jit_count, jit_keys, jit_values);
}

enum cuda_error ws_cuLibraryLoadFromFile(struct ws_call *call, ws_handle *library, const char *path,
                                         const int *jit_keys, void **jit_values, unsigned jit_count,
                                         const int *keys, void **values, unsigned count)
{
    WS_TRY(check_library_options(call, keys, values, count));
    return load_file(call, library, path, (struct ws_jit_options){jit_count, jit_keys, jit_values});
}

enum cuda_error ws_cuModuleUnload(struct ws_call *call, ws_handle module)
{
    return ws_destroy_handle(call, module, &module_kind);
}

enum cuda_error ws_cuLibraryGetModule(struct ws_call *call, ws_handle *module, ws_handle library)
{
    WS_TRY(ws_find_handle(call, library, &module_kind, &(struct ws_fatbin *){0}));
    WS_ANSWER(call, module, library);
    return cudaSuccess;
}

enum cuda_error ws_cuFuncGetModule(struct ws_call *call, ws_handle *module, const void *function)
{
    struct ws_loaded_kernel *kernel;
    WS_TRY(ws_find_kernel(call, function, &kernel));
    WS_ANSWER(call, module, handle_of(call, kernel->fatbin));
    return cudaSuccess;
}

enum cuda_error ws_cuModuleGetLoadingMode(struct ws_call *call, int *mode)
{
    WS_ANSWER(call, mode, CU_MODULE_LAZY_LOADING);
    return cudaSuccess;
}

enum cuda_error ws_cuModuleGetFunction(struct ws_call *call, const void **function, ws_handle module,
                                       const char *name)
{
    struct ws_fatbin *fatbin;
    WS_TRY(ws_find_handle(call, module, &module_kind, &fatbin));
    WS_TRY(ws_require(call, name, "the name"));
    const void *shadow = ws_shadow_of_kernel(call->context, fatbin, name);
    if (!shadow)
        return ws_refuse(
            call, cudaErrorSymbolNotFound,
            "pass the mangled name, or declare the kernel `extern \"C\"`; `warpsim parse` lists the names",
            "the module has no kernel `%s`", name);
    WS_ANSWER(call, function, shadow);
    return cudaSuccess;
}

/* Stores at most `room` of them, and returns how many there are. */
static unsigned list_kernels(struct ws_call *call, struct ws_fatbin *fatbin, const void **shadows,
                             unsigned room)
{
    const struct ptx_module *module = ws_program_module(ws_fatbin_program(fatbin));
    unsigned count = 0;
    for (uint32_t i = 0; i < module->function_count; i++) {
        const void *shadow = ws_shadow_of_kernel(call->context, fatbin, module->functions[i].name);
        if (shadow && count++ < room)
            shadows[count - 1] = shadow;
    }
    return count;
}

enum cuda_error ws_cuModuleGetFunctionCount(struct ws_call *call, unsigned *count, ws_handle module)
{
    struct ws_fatbin *fatbin;
    WS_TRY(ws_find_handle(call, module, &module_kind, &fatbin));
    WS_ANSWER(call, count, list_kernels(call, fatbin, NULL, 0));
    return cudaSuccess;
}

enum cuda_error ws_cuModuleEnumerateFunctions(struct ws_call *call, const void **functions, unsigned room,
                                              ws_handle module)
{
    struct ws_fatbin *fatbin;
    WS_TRY(ws_find_handle(call, module, &module_kind, &fatbin));
    WS_TRY(ws_require(call, functions, "the result"));
    list_kernels(call, fatbin, functions, room);
    return cudaSuccess;
}

/* No finding if it is absent: that is how a program learns whether the compiler kept a variable. */
static enum cuda_error find_global(struct ws_call *call, uint64_t *address, size_t *size, ws_handle module,
                                   const char *name, bool must_be_managed)
{
    struct ws_fatbin *fatbin;
    WS_TRY(ws_find_handle(call, module, &module_kind, &fatbin));
    WS_TRY(ws_require(call, name, "the name"));
    const struct ws_program *program = ws_fatbin_program(fatbin);
    const struct ptx_variable *variable = ptx_find_variable(ws_program_module(program), name);
    const struct ws_allocation *memory = variable ? ws_program_variable(program, variable) : NULL;
    if (!memory || (must_be_managed && !variable->is_managed))
        return cudaErrorSymbolNotFound;
    if (address)
        *address = memory->address;
    if (size)
        *size = memory->size;
    return cudaSuccess;
}

enum cuda_error ws_cuModuleGetGlobal(struct ws_call *call, uint64_t *address, size_t *size, ws_handle module,
                                     const char *name)
{
    return find_global(call, address, size, module, name, false);
}

enum cuda_error ws_cuLibraryGetManaged(struct ws_call *call, uint64_t *address, size_t *size,
                                       ws_handle library, const char *name)
{
    return find_global(call, address, size, library, name, true);
}
