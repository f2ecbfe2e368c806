#include "sim/run/stall.h"

#include "sim/async/pending.h"
#include "sim/run/backoff.h"
#include "sim/run/deadlock.h"

/* A burst that starts in round R lasts SHORTEST_BURST + R / BURST_DIVISOR rounds. */
enum { SHORTEST_BURST = 6, BURST_DIVISOR = 16 };

void ws_stall_watch_free(struct ws_stall_watch *watch)
{
    ws_map_free(&watch->steering);
    ws_arena_free(&watch->arena);
}

/* What can change the course of the loop around an instruction. */
struct steering {
    bool *registers; /* Only those that are live there: the slot of another may hold anything. */
    bool result;
};

static struct steering find_steering(const struct ws_code *code, uint32_t pc, struct ws_arena *arena)
{
    const struct ptx_function *function = code->function;
    const struct ptx_insn *insn = &function->insns[pc];
    bool *steers = ws_find_steering_values(function, pc);
    struct steering steering = {
        WS_ARENA_NEW(arena, bool, function->register_count),
        insn->dst_count != 1 || insn->dst->kind != PTX_OPERAND_REGISTER || steers[insn->dst->index],
    };
    for (uint32_t reg = 0; reg < function->register_count; reg++)
        steering.registers[reg] = steers[reg] && ws_is_live(function, code->flows, reg, pc);
    free(steers);
    return steering;
}

static const struct steering *steering_at(struct ws_stall_watch *watch, const struct ws_frame *frame,
                                          uint32_t pc)
{
    uint64_t *known = ws_map_at(&watch->steering, (uintptr_t)&frame->code->function->insns[pc]);
    if (!*known) {
        struct steering steering = find_steering(frame->code, pc, &watch->arena);
        *known = (uintptr_t)ws_arena_copy(&watch->arena, &steering, sizeof steering);
    }
    return (const struct steering *)(uintptr_t)*known;
}

bool ws_result_steers(struct ws_stall_watch *watch, const struct ws_frame *frame, uint32_t pc)
{
    return steering_at(watch, frame, pc)->result && !ws_is_in_untimed_wait(frame);
}

/* A counter of attempts changes for ever, but is left out unless the loop looks at it. */
static uint64_t hash_registers(uint64_t hash, struct ws_stall_watch *watch, const struct ws_warp *warp,
                               const struct ws_path *path)
{
    const struct ws_code *code = path->frame->code;
    const bool *steers = steering_at(watch, path->frame, path->pc)->registers;
    for (uint32_t reg = 0; reg < code->function->register_count; reg++) {
        if (!steers[reg] || code->slots[reg] % WS_BANK_COUNT != WS_BANK_FRAME)
            continue;
        const void *lanes = ws_frame_register(warp, path->frame, code->slots[reg]);
        enum ws_layout layout = ws_layout_of(code->function->registers[code->flows[reg].same_as].type);
        WS_EACH_LANE_IN (lane, path->lanes)
            hash = ws_hash_mix(hash, ws_read_lane(lanes, layout, lane));
    }
    return hash;
}

static uint64_t hash_warp(uint64_t hash, struct ws_stall_watch *watch, const struct ws_warp *warp)
{
    WS_VEC_EACH (path, &warp->paths) {
        const struct ws_frame *frame = path->frame;
        hash = ws_hash_mix(ws_hash_mix(hash, (uint64_t)path->pc << 32 | path->lanes), path->state);
        hash = ws_hash_mix(hash, (uintptr_t)frame->context);
        if (ws_is_in_untimed_wait(frame)) {
            watch->overlooks_waits = true;
            continue;
        }
        hash = hash_registers(hash, watch, warp, path);
        hash = ws_hash_bytes(hash, frame->local, ws_local_bytes(frame->size));
    }
    return hash;
}

static uint64_t hash_state(struct ws_device *device, const ws_block_list *blocks)
{
    uint64_t hash = device->watch.memory_digest;
    WS_VEC_EACH (resident, blocks) {
        const struct ws_block *block = *resident;
        hash = ws_hash_bytes(ws_hash_mix(hash, block->live), block->shared_bytes, block->grid->shared_bytes);
        hash = ws_async_hash(hash, block);
        WS_EACH_LANE_IN (number, block->busy_barriers)
            hash = ws_hash_mix(hash, (uint64_t)number << 32 | block->barriers[number].arrivals);
        WS_EACH_LANE_IN (index, block->live)
            hash = hash_warp(hash, &device->watch, &block->warps[index]);
    }
    return hash;
}

/* A loop that polls with plain loads looks like work, so its warp may still hold back the lanes that it
 * waits for. Returns whether any were let go. */
static bool release_held_lanes(const ws_block_list *blocks)
{
    bool released = false;
    WS_VEC_EACH (block, blocks) {
        WS_EACH_LANE_IN (index, (*block)->grid->is_lockstep ? 0 : (*block)->ready)
            released |= ws_release_waiting_lanes(&(*block)->warps[index]);
    }
    return released;
}

/* An operation in flight lands in the end, whether or not anyone waits for it. Returns whether any did. */
static bool land_operations(const ws_block_list *blocks)
{
    bool landed = false;
    WS_VEC_EACH (block, blocks)
        landed |= ws_land_all(*block);
    return landed;
}

static bool state_repeats(struct ws_device *device, bool is_first)
{
    ws_block_list blocks = ws_resident_blocks(device);
    struct ws_stall_watch *watch = &device->watch;
    watch->overlooks_waits = false;
    uint64_t state = hash_state(device, &blocks);
    if (is_first) {
        watch->first_state = state;
        watch->returns = 0;
    }
    bool is_back =
        !is_first && state == watch->first_state && !land_operations(&blocks) && !release_held_lanes(&blocks);
    /* What was overlooked may be a poll that has just succeeded. That wait would not come back again. */
    bool repeats = is_back && ++watch->returns > watch->overlooks_waits;
    WS_VEC_FREE(&blocks);
    return repeats;
}

bool ws_device_is_stalled(struct ws_device *device)
{
    struct ws_stall_watch *watch = &device->watch;
    watch->rounds++;
    if (!watch->is_on) {
        watch->is_on = watch->rounds >= 2 * watch->burst_start + SHORTEST_BURST;
        if (watch->is_on) {
            watch->burst_start = watch->rounds;
            watch->first_effects = device->effects;
            state_repeats(device, true);
        }
        return false;
    }
    /* Effects cannot be undone, so after one the burst can prove nothing. */
    bool is_hopeless = device->effects != watch->first_effects;
    if (!is_hopeless && state_repeats(device, false)) {
        ws_stall_watch_reset(watch);
        return true;
    }
    watch->is_on = !is_hopeless &&
                   watch->rounds < watch->burst_start + SHORTEST_BURST + watch->burst_start / BURST_DIVISOR;
    return false;
}
