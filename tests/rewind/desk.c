#include "tests/rewind/desk.h"

#include "check/checks.h"

static bool marks(void *self, const struct ptx_module *module __attribute__((unused)),
                  const struct ptx_function *function, uint32_t pc)
{
    return function->insns[pc].ptx_line == ((const struct desk *)self)->marked_line;
}

static bool confirms(void *self, struct ws_stop *stop)
{
    return ((const struct desk *)self)->confirmed >> stop->reason & 1;
}

/* Every snapshot of a timed launch holds the tags of L2, and these kernels touch a few lines. */
static const struct ws_gpu *gpu_with_small_l2(struct test *t)
{
    struct ws_gpu *gpu = ws_arena_copy(&t->arena, ws_default_gpu(), sizeof *gpu);
    gpu->timing.l2_bytes = 64 << 10;
    return gpu;
}

bool desk_open(struct desk *desk, struct test *t, struct desk_plan plan)
{
    static const uint32_t zeros[OUT_WORDS];
    struct rig *rig = &desk->rig;
    *desk = (struct desk){.confirmed = UINT32_MAX};
    if (!rig_open(rig, t, plan.kernel,
                  (struct ws_device_options){.gpu = gpu_with_small_l2(t),
                                             .checks = WS_ALL_KINDS,
                                             .is_debugged = !plan.is_undebugged,
                                             .is_timed = plan.is_timed}))
        return false;
    ws_attach_checks(rig->device, WS_ALL_KINDS, &rig->findings);
    if (plan.schedule)
        ws_device_follow(rig->device, plan.schedule, 0);
    if (!plan.is_undebugged)
        desk->debugger = ws_debugger_attach(rig->device, &(struct ws_debug_listener){marks, confirms, desk});
    plan.launch.arguments[0] = desk->buffer = rig_buffer(rig, sizeof zeros, zeros);
    for (int i = 0; i <= plan.has_second_stream; i++) {
        plan.launch.stream = ws_stream_create(rig->device, false);
        rig_queue(rig, plan.launch);
    }
    if (!desk->debugger)
        return true;
    desk->marked_line = 2;
    CHECK_EQ(t, "the first stop", desk_move(desk, (struct ws_motion){0}).reason, WS_STOP_BREAKPOINT);
    desk->marked_line = 0;
    ws_debugger_mark_again(desk->debugger);
    return true;
}

void desk_close(struct desk *desk)
{
    rig_close(&desk->rig);
}

struct ws_stop desk_move(struct desk *desk, struct ws_motion motion)
{
    for (;;) {
        struct ws_stop stop = ws_debugger_move(desk->debugger, &motion, &desk->rig.error);
        if (stop.reason != WS_STOP_HOST || (stop.result != WS_RUN_WAITING && stop.result != WS_RUN_STALLED))
            return stop;
        if (stop.result == WS_RUN_STALLED)
            ws_device_declare_deadlock(desk->rig.device);
    }
}

uint64_t desk_now(const struct desk *desk)
{
    return ws_debugger_timeline(desk->debugger).now;
}

uint32_t desk_word(const struct desk *desk, uint32_t index)
{
    return ((const uint32_t *)ws_memory_find(ws_device_memory(desk->rig.device), desk->buffer)->bytes)[index];
}

static uint64_t hash_region(uint64_t hash, const struct ws_device *device, struct ws_viewpoint from,
                            uint64_t address)
{
    uint8_t bytes[OUT_WORDS * 4], undefined[OUT_WORDS * 4];
    struct ws_region_view region;
    if (!ws_inspect_region(device, from, address, &region) ||
        !ws_inspect_memory(device, from, region.address, region.size, bytes, undefined))
        return hash;
    return ws_hash_bytes(ws_hash_bytes(hash, bytes, region.size), undefined, region.size);
}

/* Those that each lane has for itself, or else the others. */
static uint64_t hash_variables(uint64_t hash, const struct rig *rig, struct ws_viewpoint from, bool own)
{
    for (uint32_t i = 0; i < rig->module->variable_count; i++) {
        const struct ptx_variable *variable = &rig->module->variables[i];
        uint64_t address, size;
        bool is_own = variable->space == PTX_LOCAL || variable->space == PTX_PARAM;
        if (is_own == own && ws_inspect_variable(rig->device, from, variable, &address, &size))
            hash = hash_region(hash, rig->device, from, address);
    }
    return hash;
}

static uint64_t hash_warp(uint64_t hash, const struct rig *rig, const struct ws_warp_view *warp,
                          struct ws_arena *arena)
{
    struct ws_path_view *paths;
    size_t count = ws_inspect_paths(rig->device, warp->id, arena, &paths);
    hash = ws_hash_mix(ws_hash_mix(hash, warp->id.block), warp->instructions);
    for (const struct ws_path_view *path = paths; count && path < paths + count; path++) {
        struct ws_viewpoint from = {warp->id, ws_first_lane(path->lanes), path->depth};
        struct ws_lane_values values;
        hash = ws_hash_mix(ws_hash_mix(hash, (uint64_t)path->lanes << 32 | path->place.pc), path->activity);
        for (uint32_t reg = 0; ws_inspect_register(rig->device, from, reg, &values); reg++)
            hash = ws_hash_mix(ws_hash_bytes(hash, values.of, sizeof values.of), values.undefined);
        hash = hash_variables(hash, rig, from, true);
        if (path == paths)
            hash = hash_variables(hash, rig, from, false);
    }
    return hash;
}

static uint64_t hash_memory(const struct desk *desk)
{
    struct ws_device *device = desk->rig.device;
    uint64_t hash = ws_hash_text(ws_device_fault(device), ws_text_chars(&ws_device_output(device)->printed));
    const struct ws_allocation *allocation;
    for (uint64_t from = 0; (allocation = ws_memory_next(ws_device_memory(device), from));
         from = allocation->address + 1)
        hash = hash_region(ws_hash_mix(hash, allocation->address), device, (struct ws_viewpoint){0},
                           allocation->address);
    return hash;
}

static uint64_t hash_cluster(uint64_t hash, const struct ws_device *device, struct ws_warp_id warp,
                             struct ws_arena *arena)
{
    struct ws_flight_view *flights;
    struct ws_mbarrier_view *mbarriers;
    struct ws_member_view *members;
    for (size_t i = ws_inspect_flights(device, warp, arena, &flights); i--;)
        hash = ws_hash_mix(ws_hash_mix(hash, flights[i].to + flights[i].groups_after), flights[i].lanes);
    for (size_t i = ws_inspect_mbarriers(device, warp, arena, &mbarriers); i--;)
        hash = ws_hash_mix(ws_hash_mix(hash, mbarriers[i].phase << 32 | mbarriers[i].arrivals),
                           mbarriers[i].expected_bytes - mbarriers[i].bytes);
    for (size_t i = ws_inspect_cluster(device, warp, arena, &members); i--;)
        hash = ws_hash_mix(hash, members[i].arrived);
    return hash;
}

uint64_t desk_state(struct desk *desk)
{
    struct ws_arena arena = {0};
    struct ws_warp_view *warps;
    uint64_t hash = hash_memory(desk);
    size_t count = ws_inspect_warps(desk->rig.device, &arena, &warps);
    for (size_t i = 0; i < count; i++) {
        hash = hash_warp(hash, &desk->rig, &warps[i], &arena);
        if (!warps[i].id.warp)
            hash = hash_cluster(hash, desk->rig.device, warps[i].id, &arena);
    }
    ws_arena_free(&arena);
    return hash;
}

uint64_t desk_finish(struct desk *desk, bool with_findings)
{
    desk->confirmed = 0;
    CHECK_EQ(desk->rig.t, desk->rig.error.message, rig_run(&desk->rig), WS_RUN_IDLE);
    uint64_t hash = hash_memory(desk);
    WS_VEC_EACH (finding, &desk->rig.findings.all)
        hash = with_findings ? ws_hash_mix(ws_hash_text(hash, (*finding)->message), (*finding)->count) : hash;
    return hash;
}

uint32_t desk_register(const struct desk *desk, const char *name)
{
    const struct ptx_function *kernel = ptx_find_function(desk->rig.module, "k");
    uint32_t reg = 0;
    while (reg + 1 < kernel->register_count && strcmp(kernel->registers[reg].name, name) != 0)
        reg++;
    return reg;
}
