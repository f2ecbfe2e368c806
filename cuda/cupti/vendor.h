/* NVIDIA's own driver and CUPTI, found at run time, and as much of their documented interfaces as observing a
 * program needs. */
#ifndef WS_CUDA_CUPTI_VENDOR_H
#define WS_CUDA_CUPTI_VENDOR_H

#include "base/error.h"
#include "cuda/driver/abi.h"

/* Names CUPTI's library, where the search would not find it. */
#define WS_CUPTI_VARIABLE "WARPSIM_CUPTI"

enum cupti_domain { CUPTI_DRIVER = 1, CUPTI_RUNTIME = 2, CUPTI_RESOURCE = 3 };
enum { CUPTI_CONTEXT_ENDS = 2 };

/* The start of CUpti_CallbackData. */
struct cupti_call {
    int has_returned;
    const char *name;
    const void *arguments; /* A struct with a field for each. */
    const int *result;
    const char *symbol;
    void *context;
};

typedef void cupti_callback(void *self, enum cupti_domain domain, uint32_t id, const void *data);

/* name, parameters. Each returns 0, or the number of an error. */
#define WS_CUPTI_CALLS(CALL)                                                                              \
    CALL(cuptiSubscribe, (void **subscriber, cupti_callback *callback, void *self))                       \
    CALL(cuptiEnableCallback, (uint32_t enable, void *subscriber, enum cupti_domain domain, uint32_t id)) \
    CALL(cuptiGetCallbackName, (enum cupti_domain domain, uint32_t id, const char **name))                \
    CALL(cuptiGetResultString, (int code, const char **text))

#define WS_OBSERVED_DRIVER_CALLS(CALL)                                                              \
    CALL(cuInit, (unsigned flags))                                                                  \
    CALL(cuGetErrorName, (int code, const char **name))                                             \
    CALL(cuArray3DGetDescriptor_v2, (struct cu_array_3d * shape, uint64_t array))                   \
    CALL(cuCtxGetDevice, (int *device))                                                             \
    CALL(cuCtxGetLimit, (size_t * value, int limit))                                                \
    CALL(cuDeviceGetName, (char *name, int size, int device))                                       \
    CALL(cuFuncGetAttribute, (int *value, int attribute, void *function))                           \
    CALL(cuFuncGetModule, (void **module, void *function))                                          \
    CALL(cuKernelGetFunction, (void **function, void *kernel))                                      \
    CALL(cuKernelGetLibrary, (void **library, void *kernel))                                        \
    CALL(cuLibraryGetModule, (void **module, void *library))                                        \
    CALL(cuMemGetAddressRange_v2, (uint64_t * base, size_t * size, uint64_t address))               \
    CALL(cuMemcpyAsync, (uint64_t to, uint64_t from, size_t size, void *stream))                    \
    CALL(cuMemcpy3DAsync_v2, (const struct cu_copy_3d *copy, void *stream))                         \
    CALL(cuMipmappedArrayGetLevel, (uint64_t * array, uint64_t mipmapped_array, unsigned level))    \
    CALL(cuModuleLoadData, (void **module, const void *image))                                      \
    CALL(cuModuleUnload, (void *module))                                                            \
    CALL(cuModuleGetGlobal_v2, (uint64_t * address, size_t * size, void *module, const char *name)) \
    CALL(cuStreamIsCapturing, (void *stream, int *status))                                          \
    CALL(cuStreamSynchronize, (void *stream))                                                       \
    CALL(cuThreadExchangeStreamCaptureMode, (int *mode))

struct ws_vendor {
#define CALL(name, parameters) int(*name) parameters; /* NOLINT(bugprone-macro-parentheses) */
    WS_CUPTI_CALLS(CALL)
    WS_OBSERVED_DRIVER_CALLS(CALL)
#undef CALL
};

/* Each fills in its part. The library stays loaded. */
enum ws_status ws_vendor_load_driver(struct ws_vendor *vendor, struct ws_error *error);
enum ws_status ws_vendor_load_cupti(struct ws_vendor *vendor, struct ws_error *error);

/* "CUDA_ERROR_NO_DEVICE" */
const char *ws_vendor_error_name(const struct ws_vendor *vendor, int code);

#endif
