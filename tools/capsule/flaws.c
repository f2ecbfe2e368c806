/* Whether the parts of a capsule agree with each other. A checksum shows only that nobody slipped. */
#include "tools/capsule/sections.h"

#define ADDRESS_LIMIT (UINT64_C(1) << 56)

enum { MOST_ORIGINS = 1 << 20 };

static const struct ws_site *site_at(const struct ws_capsule *capsule, ws_capsule_site number)
{
    return number && number <= capsule->sites.count ? &capsule->sites.items[number - 1] : NULL;
}

static bool is_thread(const struct ws_capsule *capsule, ws_capsule_site number)
{
    return site_at(capsule, number) && !site_at(capsule, number)->host_call.name;
}

static bool is_call_or_none(const struct ws_capsule *capsule, ws_capsule_site number)
{
    return !number || (site_at(capsule, number) && !is_thread(capsule, number));
}

static bool has_sound_gaps(const struct ws_capsule *capsule, const struct ws_capsule_memory *memory)
{
    uint64_t end = 0;
    WS_VEC_EACH (gap, &memory->gaps) {
        if (gap->offset < end || !ws_lies_within(gap->offset, gap->size, memory->size) ||
            gap->origin > capsule->origins.count ||
            (!gap->origin && (gap->bits != WS_NEVER_WRITTEN || gap->is_computed)))
            return false;
        end = gap->offset + gap->size;
    }
    return true;
}

static const char *memory_flaw(const struct ws_capsule *capsule)
{
    uint64_t end = 1;
    WS_VEC_EACH (memory, &capsule->memory) {
        if (memory->address < end || !ws_lies_within(memory->address, memory->size, ADDRESS_LIMIT))
            return "its allocations overlap, or lie beyond all addresses";
        if (!has_sound_gaps(capsule, memory))
            return "the undefined bytes of an allocation make no sense";
        if (memory->allocated_at > capsule->sites.count || memory->freed_at > capsule->sites.count)
            return "an allocation names a site that is not there";
        end = memory->address + WS_MAX(memory->size, 1);
    }
    return NULL;
}

static const char *reference_flaw(const struct ws_capsule *capsule)
{
    WS_VEC_EACH (variable, &capsule->variables) {
        const struct ws_capsule_memory *memory = ws_capsule_memory_at(capsule, variable->address);
        if (!memory || memory->address != variable->address || memory->presence != WS_CAPSULE_HELD ||
            memory->kind == WS_MEMORY_HEAP)
            return "a variable has no memory";
    }
    WS_VEC_EACH (origin, &capsule->origins) {
        if (!is_thread(capsule, origin->met_at) || !is_call_or_none(capsule, origin->allocated_at) ||
            origin->lane >= WS_WARP_SIZE || !origin->lanes || !ws_dim3_volume(origin->grid_size) ||
            !ws_dim3_volume(origin->block_size) || capsule->origins.count > MOST_ORIGINS)
            return "the origin of an undefined value makes no sense";
    }
    WS_VEC_EACH (readback, &capsule->readbacks) {
        const struct ws_capsule_memory *memory = ws_capsule_memory_at(capsule, readback->address);
        if (!memory || memory->presence != WS_CAPSULE_HELD || memory->kind == WS_MEMORY_HEAP ||
            !is_call_or_none(capsule, readback->copied_at) ||
            !ws_lies_within(readback->address - memory->address, readback->size, memory->size))
            return "a copy to the host makes no sense";
    }
    return NULL;
}

const char *ws_capsule_flaw(const struct ws_capsule *capsule)
{
    const struct ws_capsule_device *device = &capsule->device;
    if (!capsule->launch.kernel || !device->name || !capsule->ptx.count)
        return "its launch, its device or its PTX is missing";
    if (capsule->launch.number >= ADDRESS_LIMIT || !is_call_or_none(capsule, capsule->launch.launched_at))
        return "its launch makes no sense";
    if ((device->code_address | device->heap_cursor | device->free_cursor) >= ADDRESS_LIMIT)
        return "its device makes no sense";
    const char *flaw = memory_flaw(capsule);
    return flaw ? flaw : reference_flaw(capsule);
}
