/* Allocating and freeing, and questions about pointers. */
#include "cuda/core/allocations.h"
#include "cuda/driver/calls.h"
#include "cuda/driver/contexts.h"

/* Unlike the runtime, the driver refuses this. */
static enum cuda_error check_not_empty(struct ws_call *call, size_t size)
{
    if (size)
        return cudaSuccess;
    return ws_refuse(call, cudaErrorInvalidValue, "allocate nothing, and use a null pointer",
                     "the size is 0");
}

static enum cuda_error claim(void *const *pointer, enum cuda_error error)
{
    if (error == cudaSuccess && *pointer)
        ws_claim_for_current_context((uintptr_t)*pointer);
    return error;
}

enum cuda_error ws_cuMemAlloc(struct ws_call *call, void **pointer, size_t size)
{
    WS_TRY(check_not_empty(call, size));
    return claim(pointer, ws_cudaMalloc(call, pointer, size));
}

enum cuda_error ws_cuMemAllocPitch(struct ws_call *call, void **pointer, size_t *pitch, size_t width,
                                   size_t height, unsigned element_size)
{
    if (element_size != 4 && element_size != 8 && element_size != 16)
        return ws_refuse(call, cudaErrorInvalidValue, "pass 4, 8 or 16", "the element size is %u",
                         element_size);
    WS_TRY(check_not_empty(call, WS_MIN(width, height)));
    return claim(pointer, ws_cudaMallocPitch(call, pointer, pitch, width, height));
}

enum cuda_error ws_cuMemAllocManaged(struct ws_call *call, void **pointer, size_t size, unsigned flags)
{
    WS_TRY(check_not_empty(call, size));
    return claim(pointer, ws_cudaMallocManaged(call, pointer, size, flags));
}

enum cuda_error ws_cuMemHostAlloc(struct ws_call *call, void **pointer, size_t size, unsigned flags)
{
    return claim(pointer, ws_cudaHostAlloc(call, pointer, size, flags));
}

enum cuda_error ws_cuMemAllocHost(struct ws_call *call, void **pointer, size_t size)
{
    return ws_cuMemHostAlloc(call, pointer, size, 0);
}

static struct cuda_location location_of(int device)
{
    return device == CU_DEVICE_CPU ? (struct cuda_location){CU_MEM_LOCATION_TYPE_HOST, 0}
                                   : (struct cuda_location){CU_MEM_LOCATION_TYPE_DEVICE, device};
}

enum cuda_error ws_cuMemPrefetchAsync_v1(struct ws_call *call, const void *pointer, size_t size, int device,
                                         ws_handle stream)
{
    return ws_cudaMemPrefetchAsync(call, pointer, size, location_of(device), 0, stream);
}

enum cuda_error ws_cuMemAdvise_v1(struct ws_call *call, const void *pointer, size_t size, int advice,
                                  int device)
{
    return ws_cudaMemAdvise(call, pointer, size, advice, location_of(device));
}

enum cuda_error ws_cuMemGetAddressRange(struct ws_call *call, uint64_t *base, size_t *size, uint64_t address)
{
    const struct ws_allocation *allocation = ws_find_allocation(call->context, address);
    if (!allocation)
        return cudaErrorSymbolNotFound;
    if (base)
        *base = allocation->address;
    if (size)
        *size = allocation->size;
    return cudaSuccess;
}

/* The addresses of the allocations that have CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, which is kept to answer with.
 */
static struct ws_map synchronised;

struct answer {
    uint64_t value;
    size_t size;
};

/* For memory that CUDA does not know, `allocation` is all zeros. */
static struct answer attribute_of(struct ws_call *call, const struct ws_allocation *allocation, int attribute,
                                  uint64_t address)
{
    bool is_known = allocation->bytes, is_managed = allocation->kind == WS_MEMORY_MANAGED;
    bool is_host = ws_is_host_visible(allocation) && !is_managed;
    const uint64_t *is_synchronised = ws_map_find(&synchronised, allocation->address);
    switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
        return (struct answer){is_known ? ws_context_of(call, allocation->address) : 0, 8};
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        return (struct answer){!is_known ? 0 : is_host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE, 4};
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
        return (struct answer){is_known ? address : 0, 8};
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
        return (struct answer){!is_known || ws_is_host_visible(allocation) ? address : 0, 8};
    case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS:
        return (struct answer){is_synchronised ? *is_synchronised : is_managed, 4};
    case CU_POINTER_ATTRIBUTE_BUFFER_ID:
        return (struct answer){is_known ? allocation->number + 1 : 0, 8};
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
        return (struct answer){is_managed, 4};
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
        return (struct answer){is_known ? 0 : CU_DEVICE_INVALID, 4};
    case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
        return (struct answer){is_known && !ws_is_host_visible(allocation), 4};
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
        return (struct answer){allocation->address, 8};
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
        return (struct answer){allocation->size, 8};
    case CU_POINTER_ATTRIBUTE_MAPPED:
        return (struct answer){is_known, 4};
    case CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES:
        return (struct answer){0, 8};
    case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS:
        return (struct answer){is_known ? CU_MEM_ACCESS_FLAGS_PROT_READWRITE : 0, 4};
    default:
        ws_unsupported_number(call, "pointer attribute", attribute);
    }
}

enum cuda_error ws_cuPointerGetAttributes(struct ws_call *call, unsigned count, const int *attributes,
                                          void *const *results, uint64_t address)
{
    static const struct ws_allocation unknown;
    const struct ws_allocation *allocation = ws_find_allocation(call->context, address);
    WS_TRY(ws_require(call, attributes, "the attributes"));
    WS_TRY(ws_require(call, results, "the results"));
    for (unsigned i = 0; i < count; i++) {
        WS_TRY(ws_require(call, results[i], "a result"));
        struct answer answer = attribute_of(call, allocation ? allocation : &unknown, attributes[i], address);
        memcpy(results[i], &answer.value, answer.size);
    }
    return cudaSuccess;
}

enum cuda_error ws_cuPointerGetAttribute(struct ws_call *call, void *result, int attribute, uint64_t address)
{
    const struct ws_allocation *allocation = ws_find_allocation(call->context, address);
    if (!allocation || (attribute == CU_POINTER_ATTRIBUTE_HOST_POINTER && !ws_is_host_visible(allocation)))
        return cudaErrorInvalidValue;
    return ws_cuPointerGetAttributes(call, 1, &attribute, &result, address);
}

enum cuda_error ws_cuPointerSetAttribute(struct ws_call *call, const unsigned *value, int attribute,
                                         uint64_t address)
{
    const struct ws_allocation *allocation = ws_find_allocation(call->context, address);
    WS_TRY(ws_require(call, value, "the value"));
    if (!allocation || attribute != CU_POINTER_ATTRIBUTE_SYNC_MEMOPS)
        return ws_refuse(call, cudaErrorInvalidValue,
                         "only `CU_POINTER_ATTRIBUTE_SYNC_MEMOPS` can be set, on memory that CUDA allocated",
                         "attribute %d cannot be set on %s", attribute,
                         ws_describe_address(call, address).chars);
    *ws_map_at(&synchronised, allocation->address) = *value != 0;
    return cudaSuccess;
}
