/* Mapping physical memory at reserved addresses.
 *
 * Neighbouring mappings that the device may use make one allocation, so that a copy can cross from one to the
 * next. When the mappings change, the content moves from the old allocations to the new. */
#include "cuda/core/allocations.h"
#include "cuda/core/progress.h"
#include "cuda/driver/virtual/physical.h"
#include "cuda/driver/virtual/ranges.h"

/* Frees the allocation that holds the address, if there is one, and keeps its content. */
static void dissolve(struct ws_call *call, uint64_t address)
{
    struct ws_allocation *allocation = ws_find_allocation(call->context, address);
    if (!allocation)
        return;
    ws_advance(call->context);
    if (call->context->has_pending_work)
        ws_unsupported(call, "mapped memory to change while a kernel is still polling");
    WS_VEC_EACH (mapping, &ws_mappings) {
        if (mapping->start - allocation->address < allocation->size)
            ws_take_content(mapping->memory, allocation, mapping->start);
    }
    ws_device_free(call->context->device, allocation, call->site);
}

static enum cuda_error allocate_run(struct ws_call *call, const struct ws_virtual_range *first,
                                    const struct ws_virtual_range *last)
{
    struct ws_memory_request request = {.kind = WS_MEMORY_DEVICE,
                                        .size = last->end - first->start,
                                        .call = call->site,
                                        .address = first->start};
    struct ws_allocation *allocation = ws_device_allocate(call->context->device, &request);
    if (!allocation)
        return ws_refuse(call, cudaErrorMemoryAllocation, "map less", "there is no room for %zu bytes",
                         (size_t)request.size);
    for (; first <= last; first++)
        ws_give_content(first->memory, allocation, first->start);
    return cudaSuccess;
}

/* Gives an allocation to each run of usable mappings that has none. */
static enum cuda_error allocate_runs(struct ws_call *call)
{
    const struct ws_virtual_range *all = ws_mappings.items;
    for (size_t first = 0, last; first < ws_mappings.count; first = last + 1) {
        last = first;
        if (!all[first].access || ws_find_allocation(call->context, all[first].start))
            continue;
        while (last + 1 < ws_mappings.count && all[last + 1].access && all[last + 1].start == all[last].end)
            last++;
        WS_TRY(allocate_run(call, &all[first], &all[last]));
    }
    return cudaSuccess;
}

enum cuda_error ws_cuMemMap(struct ws_call *call, uint64_t address, size_t size, size_t offset,
                            ws_handle handle, uint64_t flags)
{
    struct ws_physical *memory;
    WS_TRY(ws_check_flags(call, flags, 0));
    WS_TRY(ws_check_multiple(call, "the address", address, WS_GRANULE));
    WS_TRY(ws_check_multiple(call, "the size", size, WS_GRANULE));
    WS_TRY(ws_find_physical(call, handle, &memory));
    if (offset || size != memory->size)
        return ws_refuse(call, cudaErrorNotSupported, "map all of it, from offset 0",
                         "%zu bytes from offset %zu are not the whole allocation of %zu", size, offset,
                         (size_t)memory->size);
    for (uint64_t at = address; at < address + size; at += WS_GRANULE) {
        if (!ws_virtual_range_at(&ws_reservations, at) || ws_virtual_range_at(&ws_mappings, at))
            return ws_refuse(
                call, cudaErrorInvalidValue, "map only addresses that are reserved, and each once",
                "byte %zu of the range is not reserved, or is mapped already", (size_t)(at - address));
    }
    memory->holders++;
    ws_virtual_insert(&ws_mappings, (struct ws_virtual_range){address, address + size, memory, 0});
    return cudaSuccess;
}

/* The range must be a row of whole mappings. Gives the index of the first, and of the one after the last. */
static enum cuda_error find_row(struct ws_call *call, uint64_t address, size_t size, size_t *first,
                                size_t *end)
{
    const struct ws_virtual_range *mapping = ws_virtual_range_at(&ws_mappings, address);
    uint64_t reached = address;
    *first = *end = mapping ? (size_t)(mapping - ws_mappings.items) : ws_mappings.count;
    while (*end < ws_mappings.count && ws_mappings.items[*end].start == reached && reached - address < size)
        reached = ws_mappings.items[(*end)++].end;
    if (size && reached - address == size)
        return cudaSuccess;
    return ws_refuse(call, cudaErrorInvalidValue, "pass a range that `cuMemMap` mapped, or several in a row",
                     "these %zu bytes are not whole mappings", size);
}

enum cuda_error ws_cuMemUnmap(struct ws_call *call, uint64_t address, size_t size)
{
    size_t first, end;
    WS_TRY(ws_wait_for_device(call));
    WS_TRY(find_row(call, address, size, &first, &end));
    for (size_t i = first; i < end; i++)
        dissolve(call, ws_mappings.items[i].start);
    while (end-- > first) {
        ws_let_go_of_physical(call, ws_mappings.items[end].memory);
        WS_VEC_REMOVE(&ws_mappings, end);
    }
    return allocate_runs(call);
}

static void set_access(struct ws_call *call, struct ws_virtual_range *mapping, int access)
{
    WS_VEC_EACH (other, &ws_mappings) {
        if (access && other != mapping && other->memory == mapping->memory && other->access)
            ws_unsupported(call, "the same memory to be usable at two addresses");
    }
    if (!access != !mapping->access) {
        dissolve(call, mapping->start - 1);
        dissolve(call, mapping->start);
        dissolve(call, mapping->end);
    }
    mapping->access = access;
}

static void warn_of_unchecked_writes(struct ws_call *call)
{
    static bool has_warned;
    if (!has_warned)
        ws_session_remark(call->context->session,
                          "`cuMemSetAccess` made memory read-only, but a write to it is "
                          "neither stopped nor reported");
    has_warned = true;
}

enum cuda_error ws_cuMemSetAccess(struct ws_call *call, uint64_t address, size_t size,
                                  const struct cuda_access *accesses, size_t count)
{
    size_t first, end;
    WS_TRY(ws_require(call, accesses, "the descriptors"));
    WS_TRY(ws_check_range(call, "the number of descriptors", (int64_t)count, 1, INT32_MAX));
    for (size_t i = 0; i < count; i++) {
        WS_TRY(ws_check_virtual_location(call, accesses[i].location));
        WS_TRY(ws_check_flags(call, accesses[i].flags, CU_MEM_ACCESS_FLAGS_PROT_READWRITE));
    }
    WS_TRY(find_row(call, address, size, &first, &end));
    for (size_t i = first; i < end; i++)
        set_access(call, &ws_mappings.items[i], accesses[count - 1].flags);
    if (accesses[count - 1].flags == CU_MEM_ACCESS_FLAGS_PROT_READ)
        warn_of_unchecked_writes(call);
    return allocate_runs(call);
}

enum cuda_error ws_cuMemGetAccess(struct ws_call *call, uint64_t *flags, const struct cuda_location *location,
                                  uint64_t address)
{
    const struct ws_virtual_range *mapping = ws_virtual_range_at(&ws_mappings, address);
    WS_TRY(ws_require(call, location, "the location"));
    WS_TRY(ws_check_virtual_location(call, *location));
    if (!mapping)
        return cudaErrorInvalidValue; /* No finding: it is a way to ask whether an address is mapped. */
    WS_ANSWER(call, flags, mapping->access);
    return cudaSuccess;
}
