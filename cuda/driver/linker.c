/* The driver's linker. What it gives back in place of a cubin is a bundle of the PTX that went in. */
#include "cuda/driver/calls.h"
#include "cuda/driver/jit.h"

struct linker {
    struct ptx_parts parts;
    struct ws_jit_log log;
    struct ws_text bundle;
};

static void destroy_linker(struct ws_call *call, void *object)
{
    (void)call;
    struct linker *linker = object;
    ptx_parts_free(&linker->parts);
    ws_text_free(&linker->bundle);
    free(linker);
}

static const struct ws_handle_kind linker_kind = {"linker", cudaErrorInvalidResourceHandle, destroy_linker,
                                                  true};

enum cuda_error ws_cuLinkCreate(struct ws_call *call, unsigned count, const int *keys, void **values,
                                ws_handle *handle)
{
    struct ws_jit_log log;
    WS_TRY(ws_require(call, handle, "the result"));
    WS_TRY(ws_read_jit_options(call, (struct ws_jit_options){count, keys, values}, &log));
    struct linker *linker = WS_NEW(struct linker);
    linker->log = log;
    *handle = ws_create_handle(call, &linker_kind, linker);
    return cudaSuccess;
}

enum cuda_error ws_cuLinkDestroy(struct ws_call *call, ws_handle handle)
{
    return ws_destroy_handle(call, handle, &linker_kind);
}

/* A driver compiles PTX as it is added, so that is where a mistake in it shows. */
static enum cuda_error check_alone(struct ws_call *call, const char *text, size_t size, const char *name,
                                   struct ws_jit_log log)
{
    struct ws_error error = {0};
    struct ptx_module *module =
        ptx_module_load(&(struct ptx_source){name, text, strnlen(text, size)}, 1, &error);
    bool is_valid = module && ptx_module_validate(module, &error) == WS_OK;
    ptx_module_free(module);
    return is_valid ? cudaSuccess : ws_jit_failure(call, cudaErrorInvalidPtx, &error, log);
}

enum cuda_error ws_cuLinkAddData(struct ws_call *call, ws_handle handle, int type, const void *image,
                                 size_t size, const char *name, unsigned count, const int *keys,
                                 void **values)
{
    struct linker *linker;
    struct ws_jit_log own_log;
    name = name ? name : "input";
    WS_TRY(ws_find_handle(call, handle, &linker_kind, &linker));
    WS_TRY(ws_require(call, image, "the image"));
    WS_TRY(ws_read_jit_options(call, (struct ws_jit_options){count, keys, values}, &own_log));
    if (type == CU_JIT_INPUT_NVVM)
        ws_unsupported(call, "NVVM IR to be compiled");
    WS_TRY(ws_check_range(call, "the input's type", type, CU_JIT_INPUT_CUBIN, CU_JIT_INPUT_LIBRARY));
    struct ws_jit_log log = own_log.chars ? own_log : linker->log;
    if (type == CU_JIT_INPUT_PTX)
        WS_TRY(check_alone(call, image, size, name, log));
    enum cuda_error error = ws_gather_ptx(call, image, size, name, &linker->parts, log);
    linker->parts.image = NULL;
    return error;
}

enum cuda_error ws_cuLinkAddFile(struct ws_call *call, ws_handle handle, int type, const char *path,
                                 unsigned count, const int *keys, void **values)
{
    struct ws_text image = {0};
    WS_TRY(ws_read_image_file(call, path, &image));
    enum cuda_error error =
        ws_cuLinkAddData(call, handle, type, ws_text_chars(&image), image.length, path, count, keys, values);
    ws_text_free(&image);
    return error;
}

enum cuda_error ws_cuLinkComplete(struct ws_call *call, ws_handle handle, void **image, size_t *size)
{
    struct linker *linker;
    struct ws_error error = {0};
    WS_TRY(ws_find_handle(call, handle, &linker_kind, &linker));
    WS_TRY(ws_require(call, image, "the result"));
    struct ptx_module *module = ws_link_ptx(call, &linker->parts, "input", NULL, &error);
    if (!module)
        return ws_jit_failure(call, cudaErrorUnknown, &error, linker->log);
    ptx_module_free(module);
    ws_text_free(&linker->bundle);
    ptx_bundle_pack(&linker->parts, &linker->bundle);
    *image = linker->bundle.chars;
    if (size)
        *size = linker->bundle.length;
    return cudaSuccess;
}
