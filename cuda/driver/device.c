/* Starting, errors, and the one device. */
#include <stdio.h>

#include "cuda/core/attributes.h"
#include "cuda/driver/calls.h"

enum cuda_error ws_cuInit(struct ws_call *call, unsigned flags)
{
    WS_TRY(ws_check_flags(call, flags, 0));
    call->context->is_driver_initialised = true;
    return cudaSuccess;
}

enum cuda_error ws_cuGetErrorName(struct ws_call *call, enum cuda_error error, const char **name)
{
    WS_ANSWER(call, name, ws_driver_error_name(error));
    return *name ? cudaSuccess : cudaErrorInvalidValue;
}

enum cuda_error ws_cuGetErrorString(struct ws_call *call, enum cuda_error error, const char **text)
{
    WS_ANSWER(call, text, ws_driver_error_text(error));
    return *text ? cudaSuccess : cudaErrorInvalidValue;
}

enum cuda_error ws_cuDeviceGetCount(struct ws_call *call, int *count)
{
    return ws_cudaGetDeviceCount(call, count);
}

enum cuda_error ws_cuDeviceGet(struct ws_call *call, int *device, int number)
{
    WS_TRY(ws_check_device_number(call, number));
    return ws_cudaGetDevice(call, device);
}

enum cuda_error ws_cuDeviceGetName(struct ws_call *call, char *name, int size, int device)
{
    WS_TRY(ws_check_device_number(call, device));
    WS_TRY(ws_require(call, name, "the result"));
    WS_TRY(ws_check_range(call, "the length", size, 1, INT32_MAX));
    snprintf(name, size, "%s", call->context->gpu->product_name);
    return cudaSuccess;
}

enum cuda_error ws_cuDeviceGetUuid(struct ws_call *call, char *uuid, int device)
{
    struct cuda_device_properties properties;
    WS_TRY(ws_cudaGetDeviceProperties(call, &properties, device));
    WS_TRY(ws_require(call, uuid, "the result"));
    memcpy(uuid, properties.uuid, sizeof properties.uuid);
    return cudaSuccess;
}

enum cuda_error ws_cuDeviceTotalMem(struct ws_call *call, size_t *bytes, int device)
{
    WS_TRY(ws_check_device_number(call, device));
    WS_ANSWER(call, bytes, call->context->gpu->memory_bytes);
    return cudaSuccess;
}

enum cuda_error ws_cuDeviceComputeCapability(struct ws_call *call, int *major, int *minor, int device)
{
    WS_TRY(ws_cudaDeviceGetAttribute(call, major, WS_ATTRIBUTE_ComputeCapabilityMajor, device));
    return ws_cudaDeviceGetAttribute(call, minor, WS_ATTRIBUTE_ComputeCapabilityMinor, device);
}
