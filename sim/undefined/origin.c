/* Records where undefined values come from, and reports their uses. */
#include <inttypes.h>

#include "sim/decode/seeds.h"
#include "sim/run/report.h"
#include "sim/undefined/undefined.h"

/* A tag has to fit in the state of a byte of memory. Any further places share the last origin. */
enum { MOST_ORIGINS = (1 << (31 - WS_SHADOW_TAG_SHIFT)) - 1 };

void ws_forget_origins(struct ws_origins *origins)
{
    WS_VEC_FREE(&origins->list);
    ws_map_free(&origins->numbers);
    ws_map_free(&origins->choices);
}

static uint32_t tag_of(const struct ws_origins *origins, const struct ws_origin *origin)
{
    return (origin - origins->list.items + 1) << 1;
}

static const struct ws_origin *origin_of(const struct ws_origins *origins, uint32_t tag)
{
    return &origins->list.items[(tag >> 1) - 1];
}

static struct ws_origin *origin_at(struct ws_origins *origins, uint64_t key, enum ws_origin_kind kind,
                                   struct ws_place place)
{
    uint64_t *number = ws_map_at(&origins->numbers, key);
    if (!*number && origins->list.count < MOST_ORIGINS)
        WS_VEC_PUSH(&origins->list, (struct ws_origin){.key = key, .kind = kind, .place = place});
    if (!*number)
        *number = origins->list.count;
    return &origins->list.items[*number - 1];
}

void ws_merge_origins(struct ws_origins *origins, const struct ws_origins *later)
{
    WS_VEC_EACH (latest, &later->list) {
        struct ws_origin *origin = origin_at(origins, latest->key, latest->kind, latest->place);
        struct ws_sighting first = origin->first;
        *origin = *latest;
        if (first.actor.place.context && first.actor.launch == latest->launch)
            origin->first = first;
    }
}

/* `variant` tells apart the origins at one place. */
static struct ws_origin *visit_origin(struct ws_warp *warp, struct ws_place place, enum ws_origin_kind kind,
                                      uint64_t variant)
{
    const struct ws_task *task = warp->block->grid->task;
    struct ws_origins *origins = &warp->block->grid->device->origins;
    uint64_t key = ws_hash_mix(ws_hash_mix(ws_hash_mix(kind, (uintptr_t)place.context), place.pc), variant);
    struct ws_origin *origin = origin_at(origins, key, kind, place);
    if (origin->launch != task->launch_number || origin->block != warp->block->info.index ||
        origin->warp != warp->index)
        origin->lanes = 0;
    origin->kernel = task->kernel_name;
    origin->launch = task->launch_number;
    origin->block = warp->block->info.index;
    origin->grid_size = task->launch.grid;
    origin->block_size = task->launch.block;
    origin->warp = warp->index;
    return origin;
}

/* That of `lane` in the latest warp, or of another lane if it had none. */
static struct ws_sighting latest_sighting(const struct ws_origin *origin, unsigned lane)
{
    lane = origin->lanes & ws_lane_bit(lane) ? lane : ws_first_lane(origin->lanes);
    struct ws_actor actor = {origin->place, origin->launch, ws_dim3_at(origin->grid_size, origin->block),
                             ws_dim3_at(origin->block_size, origin->warp * WS_WARP_SIZE + lane)};
    return (struct ws_sighting){actor, lane, origin->details[lane]};
}

static void add_sightings(struct ws_origin *origin, ws_lanes lanes, uint64_t detail)
{
    origin->lanes |= lanes;
    origin->details[ws_first_lane(lanes)] = detail;
    if (!origin->first.actor.place.context || origin->first.actor.launch != origin->launch)
        origin->first = latest_sighting(origin, ws_first_lane(lanes));
}

void ws_track_unwritten_registers(struct ws_warp *warp, struct ws_frame *frame)
{
    const struct ws_code *code = frame->code;
    for (uint32_t i = 0; i < code->unwritten_count; i++) {
        uint32_t reg = code->unwritten[i];
        const struct ptx_register *declared = &code->function->registers[reg];
        struct ws_origin *origin =
            visit_origin(warp, (struct ws_place){frame->context, 0}, WS_FROM_REGISTER, reg);
        origin->name = declared->name;
        add_sightings(origin, frame->lanes, 0);
        uint32_t tag = tag_of(&warp->block->grid->device->origins, origin);
        ws_taints_set(&frame->taints, reg, frame->lanes,
                      ws_undefined_bits(ws_bit_mask(ptx_type_bits(declared->type)), tag));
    }
}

struct ws_undefined ws_absent_lane_value(struct ws_warp *warp, struct ws_place place, unsigned lane,
                                         unsigned absent)
{
    if (!ws_checks(warp->block->grid, WS_KIND_WARP_MASK))
        return (struct ws_undefined){0};
    struct ws_origin *origin = visit_origin(warp, place, WS_FROM_ABSENT_LANE, 0);
    add_sightings(origin, ws_lane_bit(lane), absent);
    return ws_undefined_bits(UINT32_MAX, tag_of(&warp->block->grid->device->origins, origin));
}

uint32_t ws_unwritten_memory_tag(struct ws_warp *warp, struct ws_place place, const struct ws_region *region,
                                 uint64_t offset, unsigned lane)
{
    const struct ws_grid *grid = warp->block->grid;
    const struct ws_allocation *allocation = region->allocation;
    const char *name = region->space == PTX_SHARED ? grid->shared_variables[region->variable].name
                       : allocation                ? allocation->name
                                                   : NULL;
    struct ws_host_call call = allocation ? allocation->allocated_by : (struct ws_host_call){0};
    uint64_t variable = ws_hash_mix(ws_hash_mix(region->space, (uintptr_t)name), call.return_address);
    struct ws_origin *origin = visit_origin(warp, place, WS_FROM_MEMORY, variable);
    origin->space = region->space;
    origin->name = name;
    origin->allocated_by = call;
    add_sightings(origin, ws_lane_bit(lane), region->space == PTX_LOCAL ? UINT64_MAX : offset);
    return tag_of(&grid->device->origins, origin);
}

static enum ws_kind kind_of(const struct ws_origin *origin)
{
    return origin->kind == WS_FROM_ABSENT_LANE ? WS_KIND_WARP_MASK : WS_KIND_UNINITIALIZED_READ;
}

/* Adds the origin as the first site. Returns the headline's subject. */
static const char *describe(struct ws_report *report, const struct ws_origin *origin, struct ws_sighting seen)
{
    static const char *const actions[] = {
        [WS_FROM_MEMORY] = "read", [WS_FROM_REGISTER] = "entered", [WS_FROM_ABSENT_LANE] = "shuffle"};
    ws_report_site(report, ws_actor_site(&seen.actor, actions[origin->kind], report->arena));
    if (origin->kind == WS_FROM_ABSENT_LANE) {
        WS_NOTE(report,
                "lane %u reads lane %" PRIu64 ", which is not in the mask, has exited or does not exist",
                seen.lane, seen.detail);
        report->finding.help =
            "keep the idle lanes in the shuffle with a neutral value, or ignore what comes from them";
        return "a value that (1) takes from an absent lane";
    }
    if (origin->kind == WS_FROM_REGISTER) {
        WS_NOTE(report, "it is register `%s` of the PTX", origin->name);
        report->finding.help = "give the variable a value on every path";
        return "a variable of the function at (1) that was never set";
    }
    if (seen.detail != UINT64_MAX)
        WS_NOTE(report, "nothing had written byte %" PRIu64 " when (1) read it", seen.detail);
    report->finding.help =
        "write the memory before it is read: neither `cudaMalloc` nor a declaration clears it";
    const char *space = origin->space == PTX_SHARED  ? "shared"
                        : origin->space == PTX_LOCAL ? "local"
                                                     : "global";
    if (origin->name)
        return ws_arena_printf(report->arena, "a value that (1) reads from uninitialised %s `%s`", space,
                               origin->name);
    return ws_arena_printf(report->arena, "a value that (1) reads from uninitialised %s memory", space);
}

bool ws_is_library_scratch(const struct ws_warp *warp, struct ws_place place, uint32_t tag)
{
    const struct ws_origin *origin = origin_of(&warp->block->grid->device->origins, tag);
    return origin->space != PTX_GLOBAL && ws_is_under_cub_or_thrust(origin->place) &&
           ws_is_under_cub_or_thrust(place);
}

bool ws_is_swap_seed(const struct ws_warp *warp, uint32_t tag)
{
    const struct ws_origin *origin = origin_of(&warp->block->grid->device->origins, tag);
    struct ws_place place = origin->place;
    return origin->kind == WS_FROM_MEMORY &&
           (ptx_has(ws_insn_at(place), PTX_MOD_RELAXED) ||
            ws_seeds_swap(place.context->module, place.context->function, place.pc));
}

void ws_report_use(struct ws_warp *warp, const struct ws_op *op, unsigned lane, struct ws_undefined undefined,
                   enum ws_use use)
{
    static const struct {
        const char *action, *outcome;
    } uses[] = {
        [WS_USE_BRANCH] = {"branch", "decides a branch"},
        [WS_USE_ADDRESS] = {"access", "forms an address"},
        [WS_USE_SYNCHRONISATION] = {"synchronisation", "steers a synchronisation"},
        [WS_USE_ARGUMENT] = {"call", "is passed to the system"},
        [WS_USE_PRINTED] = {"call", "is printed"},
        [WS_USE_STORED_TO_HOST] = {"write", "goes into a result that is written to host-visible memory"},
    };
    const struct ws_grid *grid = warp->block->grid;
    if (!undefined.bits)
        return;
    const struct ws_origin *origin = origin_of(&grid->device->origins, undefined.tag);
    struct ws_place place = ws_place_of(warp, op);
    struct ws_report report;
    if (!ws_checks(grid, kind_of(origin)) ||
        (use == WS_USE_BRANCH && ws_is_library_scratch(warp, place, undefined.tag)) ||
        !ws_report_pair(&report, warp, kind_of(origin), origin->place, place))
        return;
    const char *subject = describe(&report, origin, latest_sighting(origin, lane));
    ws_report_lane(&report, warp, lane, place, "%s", uses[use].action);
    ws_report_call(&report, origin->allocated_by, "allocated");
    ws_report_end(&report, "%s %s at (2)", subject, uses[use].outcome);
}

/* For a use by a call of the host's. Returns the headline's subject, or NULL if there is nothing to report.
 */
static const char *begin_call_report(struct ws_report *report, struct ws_device *device, uint32_t tag,
                                     struct ws_host_call call, const char *action)
{
    const struct ws_origin *origin = origin_of(&device->origins, tag);
    struct ws_task launch = {.kernel_name = origin->kernel, .launch_number = origin->launch};
    if (!(device->options.checks & WS_KIND_BIT(kind_of(origin))) ||
        !ws_report_begin(report, device, &launch, kind_of(origin), ws_place_key(origin->place)))
        return NULL;
    const char *subject = describe(report, origin, origin->first);
    ws_report_call(report, call, action);
    ws_report_call(report, origin->allocated_by, "allocated");
    return subject;
}

void ws_report_routine_use(struct ws_device *device, struct ws_host_call call, const char *name, uint32_t tag)
{
    struct ws_report report;
    const char *subject = begin_call_report(&report, device, tag, call, "read");
    if (subject)
        ws_report_end(&report, "%s goes into `%s` of `%s`", subject, name, call.name);
}

void ws_report_copy_out(struct ws_device *device, const struct ws_task *copy, uint64_t offset, uint32_t tag)
{
    struct ws_report report;
    const char *subject = begin_call_report(&report, device, tag, copy->call, "copied");
    if (!subject)
        return;
    WS_NOTE(&report, "the first such result is at byte %" PRIu64 " of %s", offset,
            ws_allocation_text(report.arena, copy->copy.from.allocation));
    ws_report_end(&report, "%s goes into a result that is copied to the host", subject);
}
