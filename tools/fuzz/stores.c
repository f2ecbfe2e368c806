#include "tools/fuzz/stores.h"

#include <inttypes.h>

#include "base/demangle.h"
#include "tools/element.h"

enum { LARGEST_ACCESS = 32 };

struct written_buffer {
    const struct ws_allocation *allocation;
    uint32_t number;
    uint64_t hash_before;
    enum ptx_type type; /* PTX_NONE before the first store. */
    enum ptx_type float_sum_type;
    bool has_other_stores; /* Than atomic additions. */
    uint64_t addends;
};

struct ws_launch_stores {
    const struct ws_task *task;
    WS_VEC(struct written_buffer) buffers;

    /* The last store to the probe's byte. */
    struct ws_actor storer;
    enum ptx_type stored_type;
    bool was_atomic;
};

struct block {
    struct ws_launch_stores *launch;
    uint64_t index;
};

static uint64_t element_at(const struct ws_allocation *allocation, uint64_t offset, uint64_t size)
{
    uint64_t bits = 0;
    if (size == sizeof(uint32_t) && allocation->size - offset >= size)
        memcpy(&bits, allocation->bytes + offset, sizeof(uint32_t));
    else if (size == sizeof(uint64_t) && allocation->size - offset >= size)
        memcpy(&bits, allocation->bytes + offset, sizeof(uint64_t));
    else
        memcpy(&bits, allocation->bytes + offset, WS_MIN(size, allocation->size - offset));
    return bits;
}

static uint64_t hash_content(const struct ws_allocation *allocation)
{
    uint64_t hash = 0;
    for (uint64_t at = 0; at < allocation->size; at += sizeof hash)
        hash += ws_hash_mix(ws_hash_mix(0, at), element_at(allocation, at, sizeof hash));
    return hash;
}

static uint64_t hash_elements(const struct ws_allocation *allocation, uint32_t size)
{
    uint64_t hash = 0;
    for (uint64_t at = 0; at < allocation->size; at += size)
        hash += ws_hash_mix(1, element_at(allocation, at, size));
    return hash;
}

void ws_stores_allocate(void *self, const struct ws_allocation *allocation)
{
    struct ws_witness *witness = self;
    if (allocation->kind == WS_MEMORY_HEAP)
        return;
    *ws_map_at(&witness->buffer_numbers, allocation->number) = witness->buffers.count;
    WS_VEC_PUSH(&witness->buffers, allocation);
}

void ws_stores_free(void *self, const struct ws_allocation *allocation)
{
    struct ws_witness *witness = self;
    if (allocation->kind != WS_MEMORY_HEAP)
        witness->buffers.items[*ws_map_at(&witness->buffer_numbers, allocation->number)] = NULL;
}

void ws_stores_begin_launch(struct ws_witness *witness, const struct ws_task *task)
{
    struct ws_launch_stores *launch = WS_NEW(struct ws_launch_stores);
    launch->task = task;
    WS_VEC_PUSH(&witness->launches, launch);
}

/* The count of launches if it is not among them. */
static size_t find_launch(const struct ws_witness *witness, const struct ws_task *task)
{
    size_t index = 0;
    while (index < witness->launches.count && witness->launches.items[index]->task != task)
        index++;
    return index;
}

void *ws_stores_begin_block(void *self, const struct ws_block_info *info)
{
    const struct ws_witness *witness = self;
    size_t index = find_launch(witness, info->task);
    if (index == witness->launches.count)
        return NULL;
    struct block *block = WS_NEW(struct block);
    *block = (struct block){witness->launches.items[index], info->index};
    return block;
}

void ws_stores_end_block(void *self, void *block)
{
    (void)self;
    free(block);
}

static struct written_buffer *buffer_of(struct ws_witness *witness, struct ws_launch_stores *launch,
                                        const struct ws_allocation *allocation)
{
    WS_VEC_EACH (buffer, &launch->buffers) {
        if (buffer->allocation == allocation)
            return buffer;
    }
    uint32_t number = *ws_map_at(&witness->buffer_numbers, allocation->number);
    WS_VEC_PUSH(&launch->buffers, (struct written_buffer){
                                      .allocation = allocation,
                                      .number = number,
                                      .hash_before = hash_content(allocation),
                                  });
    return WS_VEC_LAST(&launch->buffers);
}

static enum ptx_type bits_of_size(uint32_t size)
{
    return size == 1 ? PTX_B8 : size == 2 ? PTX_B16 : size == 4 ? PTX_B32 : PTX_B64;
}

static enum ptx_type common_type(enum ptx_type known, enum ptx_type stored)
{
    if (known == PTX_NONE || known == stored)
        return stored;
    return bits_of_size(WS_MIN(ptx_type_bits(known), ptx_type_bits(stored)) / 8);
}

static void note_additions(struct written_buffer *buffer, const struct ws_access *access, enum ptx_type type)
{
    if (ptx_type_info(type)->class == PTX_FLOAT)
        buffer->float_sum_type = type;
    WS_EACH_LANE_IN (lane, access->lanes) {
        uint8_t addend[LARGEST_ACCESS];
        ws_access_value(access, lane, addend);
        buffer->addends += ws_hash_bytes(access->base + access->offsets[lane], addend, access->form->size);
    }
}

static void name_storer(const struct block *block, const struct ws_access *access, unsigned lane,
                        enum ptx_type type)
{
    struct ws_launch_stores *launch = block->launch;
    const struct ws_task *task = launch->task;
    launch->storer =
        (struct ws_actor){access->place, task->launch_number, ws_dim3_at(task->launch.grid, block->index),
                          ws_dim3_at(task->launch.block, access->warp * WS_WARP_SIZE + lane)};
    launch->stored_type = type;
    launch->was_atomic = access->form->kind == WS_ATOMIC;
}

static void note_storer(const struct block *block, const struct ws_access *access, uint64_t offset,
                        enum ptx_type type)
{
    WS_EACH_LANE_IN (lane, access->lanes) {
        if (offset - (access->base + access->offsets[lane]) < access->form->size)
            name_storer(block, access, lane, type);
    }
}

static bool is_about(const struct ws_witness *witness, const struct ws_task *task)
{
    return witness->probe.launch == task->launch_number &&
           witness->probe.process == witness->uplink->settings.process;
}

static bool asks(const struct ws_witness *witness, uint32_t flag, const struct ws_task *task, uint32_t buffer)
{
    const struct ws_probe *probe = &witness->probe;
    return (probe->flags & flag) && is_about(witness, task) &&
           (probe->buffer == buffer || probe->buffer == WS_EVERY_BUFFER);
}

static bool is_of_interest(const struct block *block, const struct ws_access *access)
{
    return block && access->form->kind != WS_READ && access->allocation &&
           access->allocation->kind != WS_MEMORY_HEAP;
}

void ws_stores_access(void *self, void *block, const struct ws_access *access)
{
    struct ws_witness *witness = self;
    const struct block *place = block;
    if (!is_of_interest(place, access))
        return;
    const struct ptx_insn *insn = &access->place.context->function->insns[access->place.pc];
    struct written_buffer *buffer = buffer_of(witness, place->launch, access->allocation);
    enum ptx_type type = ws_element_of(insn->type);
    buffer->type = common_type(buffer->type, type);
    buffer->has_other_stores |= access->form->kind != WS_ATOMIC || !ptx_has(insn, PTX_MOD_ADD);
    if (!buffer->has_other_stores)
        note_additions(buffer, access, type);
    if (asks(witness, WS_PROBE_STORE, place->launch->task, buffer->number))
        note_storer(place, access, witness->probe.offset, type);
}

void ws_stores_land(void *self, void *block, const struct ws_async_access *event)
{
    struct ws_witness *witness = self;
    const struct block *place = block;
    const struct ws_access *access = &event->access;
    if (!is_of_interest(place, access))
        return;
    struct written_buffer *buffer = buffer_of(witness, place->launch, access->allocation);
    enum ptx_type type = ws_insn_at(access->place)->type ? ws_insn_at(access->place)->type : PTX_B32;
    buffer->type = common_type(buffer->type, type);
    buffer->has_other_stores = true;
    for (uint32_t i = 0;
         asks(witness, WS_PROBE_STORE, place->launch->task, buffer->number) && i < event->run_count; i++) {
        if (witness->probe.offset - event->runs[i].offset < event->runs[i].size)
            name_storer(place, access, ws_first_lane(access->lanes), type);
    }
}

static const char *name_buffer(const struct ws_allocation *allocation, struct ws_arena *arena)
{
    if (allocation->is_variable)
        return ws_arena_printf(arena, "`%s`", ws_demangle_variable(arena, allocation->name));
    if (allocation->name)
        return ws_arena_strdup(arena, allocation->name);
    return ws_arena_printf(arena, "a buffer of %" PRIu64 " byte%s", allocation->size,
                           ws_plural(allocation->size));
}

static void tell_storer(struct ws_witness *witness, const struct ws_launch_stores *launch,
                        const struct ws_allocation *allocation)
{
    struct ws_arena *arena = &witness->findings->arena;
    struct ws_finding finding = {
        .key = WS_STORE_KEY,
        .kind = WS_KIND_SCHEDULE_DEPENDENT,
        .message = name_buffer(allocation, arena),
        .kernel = launch->task->kernel_name,
        .launch = (int64_t)launch->task->launch_number,
        .count = ++witness->told_stores,
        .sites = WS_ARENA_NEW(arena, struct ws_site, 2),
    };
    if (launch->storer.place.context) {
        finding.cause = ptx_type_info(launch->stored_type)->name;
        finding.sites[finding.site_count++] =
            ws_actor_site(&launch->storer, launch->was_atomic ? "last updated" : "last stored", arena);
    }
    if (allocation->allocated_by.name)
        finding.sites[finding.site_count++] = (struct ws_site){
            .what = "allocated", .launch = WS_NO_LAUNCH, .host_call = allocation->allocated_by};
    ws_uplink_tell_finding(witness->uplink, &finding);
}

static void tell_buffer(struct ws_witness *witness, const struct ws_launch_stores *launch,
                        const struct written_buffer *buffer)
{
    const struct ws_allocation *allocation = buffer->allocation;
    bool is_float_sum = buffer->float_sum_type != PTX_NONE && !buffer->has_other_stores;
    struct ws_digest digest = {
        .launch = launch->task->launch_number,
        .process = witness->uplink->settings.process,
        .buffer = buffer->number,
        .type = is_float_sum               ? buffer->float_sum_type
                : buffer->type != PTX_NONE ? buffer->type
                                           : PTX_B8,
        .hash = hash_content(allocation),
        .addends = is_float_sum ? buffer->addends | 1 : 0,
    };
    /* So a run that stores what was there already agrees with one that stores nothing. */
    if (digest.hash == buffer->hash_before && !is_float_sum && witness->probe.buffer != buffer->number)
        return;
    digest.elements = hash_elements(allocation, ptx_type_bits(digest.type) / 8);
    ws_witness_tell(witness, WS_EVIDENCE_DIGEST, &digest, 1, sizeof digest);
    if (asks(witness, WS_PROBE_CONTENTS, launch->task, buffer->number))
        ws_witness_tell(witness, WS_EVIDENCE_CONTENT, allocation->bytes, allocation->size, 1);
    if (asks(witness, WS_PROBE_STORE, launch->task, buffer->number))
        tell_storer(witness, launch, allocation);
}

void ws_stores_end_launch(struct ws_witness *witness, const struct ws_task *task)
{
    size_t index = find_launch(witness, task);
    if (index == witness->launches.count)
        return;
    struct ws_launch_stores *launch = witness->launches.items[index];
    uint32_t wanted = witness->probe.buffer;
    if (is_about(witness, task) && wanted < witness->buffers.count && witness->buffers.items[wanted])
        buffer_of(witness, launch, witness->buffers.items[wanted]);
    WS_VEC_EACH (buffer, &launch->buffers)
        tell_buffer(witness, launch, buffer);
    WS_VEC_REMOVE(&witness->launches, index);
    WS_VEC_FREE(&launch->buffers);
    free(launch);
}
