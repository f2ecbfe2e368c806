/* Allocating and freeing, and questions about pointers. */
#include "cuda/core/allocations.h"
#include "cuda/core/graph/capture.h"
#include "cuda/core/transfers.h"
#include "cuda/runtime/calls.h"

enum { PITCH_ALIGNMENT = 512 };

enum cuda_error ws_cudaMalloc(struct ws_call *call, void **pointer, size_t size)
{
    return ws_allocate(call, pointer, WS_MEMORY_DEVICE, size, 0);
}

enum cuda_error ws_cudaMallocPitch(struct ws_call *call, void **pointer, size_t *pitch, size_t width,
                                   size_t height)
{
    WS_ANSWER(call, pitch, WS_MAX(width, ws_align_up(width, PITCH_ALIGNMENT)));
    return ws_cudaMalloc(call, pointer, ws_saturating_product(*pitch, height));
}

enum cuda_error ws_cudaMalloc3D(struct ws_call *call, struct cuda_pitched_pointer *box,
                                struct cuda_extent extent)
{
    WS_ANSWER(call, box, (struct cuda_pitched_pointer){.xsize = extent.width, .ysize = extent.height});
    return ws_cudaMallocPitch(call, &box->ptr, &box->pitch, extent.width,
                              ws_saturating_product(extent.height, extent.depth));
}

enum cuda_error ws_cudaMallocManaged(struct ws_call *call, void **pointer, size_t size, unsigned flags)
{
    WS_TRY(ws_check_range(call, "the attachment flag", flags, CUDA_MemAttachGlobal, CUDA_MemAttachHost));
    return ws_allocate(call, pointer, WS_MEMORY_MANAGED, size, 0);
}

enum cuda_error ws_cudaMallocHost(struct ws_call *call, void **pointer, size_t size)
{
    return ws_cudaHostAlloc(call, pointer, size, 0);
}

enum cuda_error ws_cudaHostAlloc(struct ws_call *call, void **pointer, size_t size, unsigned flags)
{
    WS_TRY(ws_check_flags(call, flags,
                          CUDA_HostAllocPortable | CUDA_HostAllocMapped | CUDA_HostAllocWriteCombined));
    return ws_allocate(call, pointer, WS_MEMORY_PINNED, size, flags | CUDA_HostAllocMapped);
}

enum cuda_error ws_cudaHostRegister(struct ws_call *call, void *memory, size_t size, unsigned flags)
{
    WS_TRY(ws_check_flags(call, flags,
                          CUDA_HostRegisterPortable | CUDA_HostRegisterMapped | CUDA_HostRegisterIoMemory |
                              CUDA_HostRegisterReadOnly));
    return ws_register_memory(call, memory, size,
                              (flags & CUDA_HostRegisterPortable) | CUDA_HostRegisterMapped);
}

enum cuda_error ws_cudaFree(struct ws_call *call, void *pointer)
{
    ws_memory_kinds kinds = WS_MEMORY_BIT(WS_MEMORY_DEVICE) | WS_MEMORY_BIT(WS_MEMORY_MANAGED);
    return pointer ? ws_free(call, pointer, kinds) : ws_check_unsafe_call(call);
}

enum cuda_error ws_cudaFreeHost(struct ws_call *call, void *pointer)
{
    return pointer ? ws_free(call, pointer, WS_MEMORY_BIT(WS_MEMORY_PINNED)) : cudaSuccess;
}

enum cuda_error ws_cudaHostUnregister(struct ws_call *call, void *pointer)
{
    if (pointer && !ws_find_allocation(call->context, (uintptr_t)pointer))
        return ws_refuse(call, cudaErrorHostMemoryNotRegistered, "unregister each range once",
                         "the memory is not registered");
    return ws_free(call, pointer, WS_MEMORY_BIT(WS_MEMORY_REGISTERED));
}

/* No finding from these two when it fails: libraries call them to learn whether memory is pinned. */
static const struct ws_allocation *find_host_visible(const struct ws_call *call, const void *pointer)
{
    const struct ws_allocation *allocation = ws_find_allocation(call->context, (uintptr_t)pointer);
    return allocation && ws_is_host_visible(allocation) ? allocation : NULL;
}

enum cuda_error ws_cudaHostGetDevicePointer(struct ws_call *call, void **on_device, void *on_host,
                                            unsigned flags)
{
    WS_TRY(ws_check_flags(call, flags, 0));
    if (!find_host_visible(call, on_host))
        return cudaErrorInvalidValue;
    WS_ANSWER(call, on_device, on_host);
    return cudaSuccess;
}

enum cuda_error ws_cudaHostGetFlags(struct ws_call *call, unsigned *flags, void *pointer)
{
    const struct ws_allocation *allocation = find_host_visible(call, pointer);
    if (!allocation)
        return cudaErrorInvalidValue;
    WS_ANSWER(call, flags, allocation->flags & WS_ALLOCATION_PROGRAM_FLAGS);
    return cudaSuccess;
}

enum cuda_error ws_cudaPointerGetAttributes(struct ws_call *call, struct cuda_pointer_attributes *attributes,
                                            const void *pointer)
{
    const struct ws_allocation *allocation = ws_find_allocation(call->context, (uintptr_t)pointer);
    struct cuda_pointer_attributes answer = {CUDA_MemoryTypeHost, 0, pointer, pointer};
    if (!allocation)
        answer = (struct cuda_pointer_attributes){CUDA_MemoryTypeUnregistered, CUDA_InvalidDeviceId, NULL,
                                                  pointer};
    else if (!ws_is_host_visible(allocation))
        answer = (struct cuda_pointer_attributes){CUDA_MemoryTypeDevice, 0, pointer, NULL};
    else if (allocation->kind == WS_MEMORY_MANAGED)
        answer.type = CUDA_MemoryTypeManaged;
    WS_ANSWER(call, attributes, answer);
    return cudaSuccess;
}

enum cuda_error ws_cudaMemGetInfo(struct ws_call *call, size_t *available, size_t *total)
{
    uint64_t capacity = call->context->gpu->memory_bytes;
    if (available)
        *available = capacity - ws_memory_used(ws_device_memory(call->context->device));
    if (total)
        *total = capacity;
    return cudaSuccess;
}

enum cuda_error ws_cudaGetSymbolAddress(struct ws_call *call, void **address, const void *symbol)
{
    struct ws_allocation *variable;
    WS_TRY(ws_find_variable(call, symbol, &variable));
    WS_ANSWER(call, address, (void *)variable->address);
    return cudaSuccess;
}

enum cuda_error ws_cudaGetSymbolSize(struct ws_call *call, size_t *size, const void *symbol)
{
    struct ws_allocation *variable;
    WS_TRY(ws_find_variable(call, symbol, &variable));
    WS_ANSWER(call, size, variable->size);
    return cudaSuccess;
}

/* Managed memory has one home here, so hints about where to keep it are checked and then dropped. */
static enum cuda_error check_managed(struct ws_call *call, const void *pointer, size_t size)
{
    uint64_t address = (uintptr_t)pointer;
    const struct ws_allocation *allocation = ws_find_allocation(call->context, address);
    if (!allocation || allocation->kind != WS_MEMORY_MANAGED)
        return ws_refuse(call, cudaErrorInvalidValue, "this call takes only memory from `cudaMallocManaged`",
                         "the pointer is %s", ws_describe_address(call, address).chars);
    return ws_check_fit(call, "the range", allocation, address, size);
}

static enum cuda_error check_location(struct ws_call *call, struct cuda_location location)
{
    if (location.type == CUDA_MemLocationTypeDevice)
        return ws_check_device_number(call, location.id);
    return ws_check_range(call, "the location's type", location.type, CUDA_MemLocationTypeDevice,
                          CUDA_MemLocationTypeHostNumaCurrent);
}

enum cuda_error ws_cudaMemPrefetchAsync(struct ws_call *call, const void *pointer, size_t size,
                                        struct cuda_location location, unsigned flags, ws_handle stream)
{
    WS_TRY(ws_find_stream(call, stream, NULL));
    WS_TRY(ws_check_flags(call, flags, 0));
    WS_TRY(check_location(call, location));
    WS_TRY(check_managed(call, pointer, size));
    return ws_queue_hint(call, stream);
}

enum cuda_error ws_cudaMemAdvise(struct ws_call *call, const void *pointer, size_t size, int advice,
                                 struct cuda_location location)
{
    WS_TRY(ws_check_range(call, "the advice", advice, CUDA_MemAdviseSetReadMostly,
                          CUDA_MemAdviseUnsetAccessedBy));
    if (advice == CUDA_MemAdviseSetPreferredLocation || advice >= CUDA_MemAdviseSetAccessedBy)
        WS_TRY(check_location(call, location));
    return check_managed(call, pointer, size);
}

enum cuda_error ws_cudaStreamAttachMemAsync(struct ws_call *call, ws_handle stream, void *pointer,
                                            size_t size, unsigned flags)
{
    WS_TRY(ws_find_stream(call, stream, NULL));
    WS_TRY(ws_check_flags(call, flags, CUDA_MemAttachGlobal | CUDA_MemAttachHost | CUDA_MemAttachSingle));
    WS_TRY(check_managed(call, pointer, size));
    return ws_queue_hint(call, stream);
}
