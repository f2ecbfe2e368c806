#include "sim/run/access.h"

#include "sim/async/cluster.h"
#include "sim/run/bounds.h"
#include "sim/run/handlers.h"
#include "sim/run/stack.h"
#include "sim/sched/scheduler.h"
#include "sim/timing/timing.h"

#define FOUR_LANES(first, size) \
    (first) * (size), ((first) + 1) * (size), ((first) + 2) * (size), ((first) + 3) * (size)
#define HALF_WARP(first, size)                                                             \
    FOUR_LANES(first, size), FOUR_LANES((first) + 4, size), FOUR_LANES((first) + 8, size), \
        FOUR_LANES((first) + 12, size)
#define WARP(size)                              \
    {                                           \
        HALF_WARP(0, size), HALF_WARP(16, size) \
    }

_Alignas(64) const uint32_t ws_consecutive_offsets[][WS_WARP_SIZE] = {WARP(1), WARP(2),  WARP(4),
                                                                      WARP(8), WARP(16), WARP(32)};

/* The bytes from the first that an access uses to the last. */
struct extent {
    uint64_t start, size;
};

static struct extent extent_of(const struct ws_lane_access *access)
{
    if (access->length)
        return (struct extent){access->address, access->length};
    unsigned first = ws_first_lane(access->used_bytes);
    return (struct extent){access->address + first, ws_last_lane(access->used_bytes) + 1 - first};
}

static bool holds(uint64_t address, uint64_t size, struct extent extent)
{
    return extent.start - address < size && extent.size <= size - (extent.start - address);
}

/* `bounds` is the variable in it. */
static bool find_local(const struct ws_warp *warp, unsigned lane, struct extent extent,
                       struct ws_region *region, struct extent *bounds)
{
    const struct ws_frame *frame = ws_frame_at(warp, extent.start);
    if (!frame)
        return false;
    *region = ws_frame_region(frame);
    for (uint32_t i = 0; i < frame->code->local_count; i++) {
        *bounds =
            (struct extent){region->address + frame->code->locals[i].offset, frame->code->locals[i].size};
        if (holds(bounds->start, bounds->size, extent))
            return true;
    }
    if (!frame->code->uses_stack)
        return false;
    *bounds = (struct extent){region->address + ws_stack_start(frame->code), ws_stack_taken(frame)[lane]};
    return holds(bounds->start, bounds->size, extent);
}

struct ws_block *ws_owner_of(const struct ws_block *block, uint64_t address)
{
    uint32_t peer = ws_peer_of(address), size = block->grid->cluster_size;
    if (!peer)
        return (struct ws_block *)block;
    return size > 1 && peer <= size ? ws_cluster_block(block, peer - 1) : NULL;
}

static struct ws_region cluster_region(const struct ws_block *block, uint64_t address)
{
    const struct ws_block *owner = ws_owner_of(block, address);
    if (!owner)
        return ws_shared_region(block, address);
    struct ws_region region = ws_shared_region(owner, ws_peer_address(0, address));
    region.address += ws_peer_address(ws_peer_of(address), 0);
    return region;
}

struct ws_region ws_region_at(struct ws_block *block, uint64_t address)
{
    if (ws_space_of(address) == PTX_SHARED)
        return cluster_region(block, address);
    const struct ws_allocation *allocation = ws_view_find(&block->view, address);
    return allocation ? ws_allocation_region(allocation) : (struct ws_region){0};
}

static bool find_region(struct ws_warp *warp, unsigned lane, struct extent extent, struct ws_region *region,
                        struct extent *bounds)
{
    const struct ws_launch *launch = &warp->block->grid->task->launch;
    enum ptx_space space = ws_space_of(extent.start);
    if (space == PTX_LOCAL)
        return find_local(warp, lane, extent, region, bounds);
    if (space == PTX_SHARED) {
        *region = cluster_region(warp->block, extent.start);
    } else if (space == PTX_PARAM) {
        *region = (struct ws_region){.bytes = (uint8_t *)launch->parameters,
                                     .address = WS_PARAM_WINDOW,
                                     .size = launch->kernel->parameter_bytes,
                                     .space = PTX_PARAM};
    } else {
        const struct ws_allocation *allocation = ws_view_find(&warp->block->view, extent.start);
        if (!allocation)
            return false;
        *region = ws_allocation_region(allocation);
    }
    *bounds = (struct extent){region->address, region->size};
    return holds(bounds->start, bounds->size, extent);
}

/* Whether the instruction may name another block's shared memory. */
static bool reaches_peers(const struct ptx_insn *insn)
{
    if (ptx_has(insn, PTX_MOD_SHARED_CLUSTER))
        return true;
    bool is_local = insn->opcode == PTX_OP_MBARRIER_INIT || insn->opcode == PTX_OP_MBARRIER_INVAL ||
                    insn->opcode == PTX_OP_MBARRIER_WAIT || insn->opcode == PTX_OP_MBARRIER_WAIT_PARITY ||
                    insn->opcode == PTX_OP_CP_ASYNC_ARRIVE;
    return insn->space == PTX_GENERIC && !is_local;
}

static enum ws_violation judge(struct ws_warp *warp, const struct ws_op *op, unsigned lane,
                               const struct ws_lane_access *access, struct ws_region *region,
                               struct extent *bounds)
{
    bool is_misaligned = access->address % access->size;
    /* A GPU has no atomics on bytes, so libraries update the aligned word around one, which may overhang. */
    bool may_overhang = access->is_strong && access->kind != WS_WRITE && access->size == sizeof(uint32_t);
    struct extent first_byte = {access->address, 1};
    if (!find_region(warp, lane, is_misaligned || may_overhang ? first_byte : extent_of(access), region,
                     bounds))
        return WS_OUT_OF_BOUNDS;
    bool is_on_chip = region->space == PTX_SHARED || region->space == PTX_LOCAL;
    if ((access->space == PTX_GLOBAL && is_on_chip) ||
        (access->space == PTX_SHARED && region->space != PTX_SHARED) ||
        (access->kind == WS_ATOMIC && region->space == PTX_LOCAL))
        return WS_WRONG_SPACE;
    uint32_t peer = ws_region_peer(region);
    if (peer && peer - 1 != warp->block->info.rank && !reaches_peers(ws_insn_at(ws_place_of(warp, op))))
        return WS_WRONG_BLOCK;
    if (access->kind != WS_READ && (region->space == PTX_CONST || region->space == PTX_PARAM))
        return WS_NOT_WRITABLE;
    return is_misaligned ? WS_MISALIGNED : WS_ALLOWED;
}

static bool resolve(struct ws_warp *warp, const struct ws_op *op, unsigned lane,
                    const struct ws_lane_access *access, struct ws_region *region, struct extent *bounds)
{
    enum ws_violation violation = judge(warp, op, lane, access, region, bounds);
    if (violation != WS_ALLOWED)
        ws_report_violation(warp, op, lane, access, violation);
    return violation == WS_ALLOWED;
}

bool ws_resolve(struct ws_warp *warp, const struct ws_op *op, unsigned lane,
                const struct ws_lane_access *access, struct ws_region *region)
{
    struct extent bounds;
    return resolve(warp, op, lane, access, region, &bounds);
}

void ws_find_addresses(const struct ws_warp *warp, const struct ws_memory_op *access, uint64_t *addresses)
{
    const void *lanes = ws_register(&warp->exec, access->address);
    if (access->space == PTX_SHARED || access->space == PTX_LOCAL) {
        for (unsigned lane = 0; lane < WS_WARP_SIZE; lane++)
            addresses[lane] =
                ws_window_of(access->space) + (uint32_t)(((const uint32_t *)lanes)[lane] + access->offset);
        return;
    }
    for (unsigned lane = 0; lane < WS_WARP_SIZE; lane++) {
        uint64_t address = ((const uint64_t *)lanes)[lane] + ws_displacement(&warp->exec, access);
        /* A function's parameters are in its frame, and no kernel's reach that far. */
        bool is_in_frame = address - (WS_PARAM_WINDOW + WS_FRAME_START) < WS_WINDOW_SIZE - WS_FRAME_START;
        addresses[lane] = is_in_frame ? address - WS_PARAM_WINDOW + WS_LOCAL_WINDOW : address;
    }
}

/* Offsets have 32 bits, so a reach covers one window of a larger allocation. */
enum { WINDOW_BITS = 31 };

/* Fills in the reach of `first`, which is allowed, and of the other `lanes` that are plainly allowed with it.
 */
static void collect_lanes(struct ws_reach *reach, const uint64_t *addresses, ws_lanes lanes,
                          struct extent bounds, uint32_t size)
{
    const struct ws_region *region = &reach->region;
    unsigned first = ws_first_lane(lanes);
    uint64_t first_offset = addresses[first] - region->address;
    reach->base = first_offset >> WINDOW_BITS << WINDOW_BITS;
    reach->lanes = 0;
    uint32_t first_index = ws_region_index(region, first_offset - reach->base, first);
    uint32_t stride = region->space == PTX_LOCAL ? sizeof(uint32_t) : size;
    reach->consecutive = region->space != PTX_LOCAL || size >= sizeof(uint32_t);
    for (unsigned lane = 0; lane < WS_WARP_SIZE; lane++) {
        uint64_t offset = addresses[lane] - region->address - reach->base;
        bool fits = holds(bounds.start, bounds.size, (struct extent){addresses[lane], size}) &&
                    !(addresses[lane] & (size - 1)) && offset >> WINDOW_BITS == 0;
        bool joins = lanes & ws_lane_bit(lane) && (fits || addresses[lane] == addresses[first]);
        reach->offsets[lane] = joins ? ws_region_index(region, offset, lane) : first_index;
        reach->lanes |= (ws_lanes)joins << lane;
        reach->consecutive &= !joins || reach->offsets[lane] == first_index + (lane - first) * stride;
    }
    bool is_rows = region->space == PTX_LOCAL && reach->consecutive;
    reach->dense = is_rows ? region->bytes + (first_index - first * stride) : NULL;
}

bool ws_reach_lanes(struct ws_warp *warp, const struct ws_op *op, const struct ws_access_form *form,
                    enum ptx_space space, const uint64_t *addresses, ws_lanes lanes, struct ws_reach *reach)
{
    unsigned lane = ws_first_lane(lanes);
    struct ws_lane_access first = {addresses[lane], form->size, form->used_bytes,
                                   form->kind,      space,      .is_strong = form->scope != WS_SCOPE_NONE};
    struct extent bounds;
    if (!resolve(warp, op, lane, &first, &reach->region, &bounds))
        return false;
    if (reach->region.space == PTX_LOCAL)
        lanes &= ws_lanes_bounded_alike(ws_frame_at(warp, reach->region.address), lane);
    collect_lanes(reach, addresses, lanes, bounds, form->size);
    return true;
}

const struct ws_op *ws_access_piecewise(struct ws_warp *warp, const struct ws_op *op, ws_performer *perform)
{
    const struct ws_memory_op *access = op->detail;
    uint64_t addresses[WS_WARP_SIZE];
    struct ws_reach reaches[WS_WARP_SIZE];
    unsigned count = 0;
    ws_find_addresses(warp, access, addresses);
    for (ws_lanes rest = warp->exec.lanes; rest; rest &= ~reaches[count++].lanes) {
        if (!ws_reach_lanes(warp, op, &access->form, access->space, addresses, rest, &reaches[count]))
            return ws_stop_before(warp, op->pc);
    }
    bool is_undefined = false;
    for (unsigned i = 0; i < count; i++)
        is_undefined |= perform(warp, op, &reaches[i], count == 1 ? warp->exec.writable : reaches[i].lanes);
    return is_undefined ? ws_go_on_tracking(warp, op) : op + 1;
}

WS_INLINE void tell_observers(const struct ws_block *block, const struct ws_access *access)
{
    const struct ws_device *device = block->grid->device;
    bool has_no_rival = access->form->is_unrivalled && block->keeps_epochs;
    for (unsigned i = 0; block->has_observers && i < device->observer_count; i++) {
        const struct ws_observer *hooks = device->observers[i].hooks;
        if (hooks->on_access && !(has_no_rival && hooks->needs_only_rivals))
            hooks->on_access(device->observers[i].self, block->observed[i], access);
    }
}

WS_INLINE void announce(struct ws_warp *warp, const struct ws_op *op, const struct ws_reach *reach,
                        bool is_late)
{
    const struct ws_memory_op *memory_op = op->detail;
    if (reach->region.space == PTX_LOCAL || reach->region.space == PTX_PARAM)
        return;
    struct ws_access access = ws_reach_event(warp, op, reach);
    if (warp->is_steered && !is_late && reach->region.space != PTX_CONST)
        ws_note_step_access(warp, &access);
    if (warp->is_steered && !is_late && warp->block->timing)
        ws_time_access(warp->block, &access);
    if (memory_op->form.is_chosen == is_late)
        tell_observers(warp->block, &access);
}

void ws_announce_to_all(struct ws_warp *warp, const struct ws_op *op, const struct ws_reach *reach)
{
    announce(warp, op, reach, false);
}

static bool announce_late(struct ws_warp *warp, const struct ws_op *op, const struct ws_reach *reach,
                          ws_lanes writable __attribute__((unused)))
{
    announce(warp, op, reach, true);
    return false;
}

const struct ws_op *ws_run_announce_chosen(struct ws_exec *exec, const struct ws_op *op)
{
    ws_lanes lanes = exec->lanes;
    if (!ws_warp_of(exec)->block->has_observers)
        return op + 1;
    exec->lanes &= *(const ws_lanes *)ws_register(exec, op->args[0]) ^ op->mode;
    ws_access_piecewise(ws_warp_of(exec), op->detail, announce_late);
    exec->lanes = lanes;
    return op + 1;
}

static uint64_t stored_element(const struct ws_exec *exec, const struct ws_memory_op *access,
                               unsigned element, unsigned lane)
{
    uint32_t size = access->form.element_size;
    const void *lanes = ws_register(exec, access->src[element]);
    return ws_read_lane(lanes, size > sizeof(uint32_t) ? WS_LANES64 : WS_LANES32, lane) &
           ws_bit_mask(8 * size);
}

void ws_access_value(const struct ws_access *access, unsigned lane, uint8_t *value)
{
    const struct ws_memory_op *memory_op = access->op->detail;
    size_t size = memory_op->form.element_size;
    for (unsigned element = 0; element < memory_op->elements; element++) {
        uint64_t bits = stored_element(access->exec, memory_op, element, lane);
        memcpy(value + element * size, &bits, size);
    }
}

void ws_note_poll(struct ws_warp *warp, const struct ws_op *op, const struct ws_reach *reach)
{
    const struct ws_region *region = &reach->region;
    if (region->space == PTX_SHARED || region->space == PTX_GLOBAL)
        ws_note_poll_at(warp, op, reach->lanes,
                        region->address + reach->base + reach->offsets[ws_first_lane(reach->lanes)],
                        region->allocation && ws_has_other_writers(region->allocation));
}

void ws_note_poll_at(struct ws_warp *warp, const struct ws_op *op, ws_lanes lanes, uint64_t address,
                     bool is_host_memory)
{
    warp->polled_address = address;
    warp->polled_place = ws_place_of(warp, op);
    warp->polls_host = is_host_memory;
    warp->has_polled = true;
    uint64_t digest = ws_hash_mix((uint64_t)op->pc << 32 | lanes, address);
    digest = ws_hash_mix(digest, warp->block->grid->device->signals);
    struct ws_polls *polls = &warp->polls;
    uint32_t *last = &polls->by_pc[op->pc % WS_POLL_SLOTS];
    warp->is_spinning |= *last == (uint32_t)digest || polls->landmark == (uint32_t)digest;
    *last = digest;
    if (polls->count++ % WS_LONGEST_SPIN == 0)
        polls->landmark = digest;
}

/* Lanes that store to one address would each see the old value, so only the one that wins counts. */
static bool is_overwritten(const struct ws_reach *reach, unsigned lane)
{
    WS_EACH_LANE_IN (lower, reach->consecutive ? 0 : reach->lanes & (ws_lane_bit(lane) - 1)) {
        if (reach->offsets[lower] == reach->offsets[lane])
            return true;
    }
    return false;
}

void ws_note_store(struct ws_warp *warp, const struct ws_op *op, const struct ws_reach *reach)
{
    const struct ws_memory_op *access = op->detail;
    struct ws_device *device = warp->block->grid->device;
    size_t size = access->form.element_size;
    WS_EACH_LANE_IN (lane, reach->region.space == PTX_LOCAL ? 0 : reach->lanes) {
        for (unsigned element = 0; element < access->elements; element++) {
            const uint8_t *at = reach->region.bytes + reach->base + reach->offsets[lane] + element * size;
            uint64_t old = 0, new = stored_element(&warp->exec, access, element, lane);
            if (size == sizeof(uint32_t))
                old = *(const uint32_t *)at;
            else
                memcpy(&old, at, size);
            if (old == new || is_overwritten(reach, lane))
                continue;
            if (access->form.scope == WS_SCOPE_NONE) {
                device->effects++;
                return;
            }
            ws_signal(device, at, old, new);
            if (!device->watch.is_on)
                return;
        }
    }
}
