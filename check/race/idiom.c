#include "check/race/idiom.h"

#include "base/text.h"
#include "check/race/order.h"

/* Compacting in place, a block overwrites input that earlier blocks have read. It knows that they have from
 * their look-back words, which are relaxed: only the dependencies of the values order the two. */
static bool is_compaction(const struct ws_roster *roster, const struct ws_race *race)
{
    static const char *const kernels[] = {
        "::DeviceSelectSweepKernel<",
        "::DeviceUniqueByKeySweepKernel<",
        "::__unique::UniqueAgent<",
    };
    if (race->earlier.task != race->later.task || race->earlier.writes == race->later.writes)
        return false;
    return ws_contains_any(roster->tasks.items[race->later.task].kernel_name, kernels, ARRAY_LEN(kernels));
}

/* The collectives of a cooperative groups tile wider than a warp let shuffles order their scratch memory.
 * From sm_80 on that is the system's part of shared memory. Before, only line information tells. */
static bool is_tile_scratch(struct ws_race_checker *checker, const struct ws_race *race)
{
    if (!race->variable)
        return false;
    return strcmp(race->variable->name, "(reserved)") == 0 ||
           (ws_source_facts(&checker->sources, race->earlier.accessor).is_in_wide_tile &&
            ws_source_facts(&checker->sources, race->later.accessor).is_in_wide_tile);
}

/* The last thread to leave a `cuda::pipeline` invalidates its mbarriers. One lane counts out its whole warp,
 * with only a `match.sync` to show that the others are done. */
static bool is_pipeline_end(const struct ws_race_checker *checker, const struct ws_race *race)
{
    const struct ws_party *use = &race->earlier, *end = &race->later;
    if (!use->accessor->form->is_mbarrier || use->writes || use->accessor->form->engine != WS_ENGINE_THREAD ||
        ws_insn_at(end->accessor->place)->opcode != PTX_OP_MBARRIER_INVAL)
        return false;
    ws_known known = ws_thread_order(&race->block->warps[end->by.warp], end->lane)->acquired;
    struct ws_stamp stamp = {.time = use->time, .by = use->by};
    return ws_race_is_in_one_warp(race) || ws_known_lanes(checker, known, &stamp, WS_ALL_LANES);
}

/* In CUB's run-length encoder, the lanes that have no run all scatter to one spare slot. */
static bool is_spare_slot(const struct ws_roster *roster, const struct ws_race *race)
{
    return race->variable && race->earlier.writes && race->later.writes && ws_race_is_in_one_warp(race) &&
           strstr(roster->tasks.items[race->later.task].kernel_name, "::DeviceRleSweepKernel<");
}

/* Triton's compiler owns its shared memory, and lets all threads that hold an element store it. */
static bool is_triton_scratch(const struct ws_race *race)
{
    return race->sort == WS_RACE_SAME_VALUE && race->variable &&
           strcmp(race->variable->name, "global_smem") == 0;
}

struct ws_access ws_without_replicas(const struct ws_access *access)
{
    struct ws_access narrowed = *access;
    WS_EACH_LANE_IN (lane, access->lanes) {
        if ((access->warp * WS_WARP_SIZE + lane) & access->form->replica_bits)
            narrowed.lanes &= ~(UINT32_C(1) << lane);
    }
    return narrowed;
}

bool ws_is_library_idiom(struct ws_race_checker *checker, const struct ws_race *race)
{
    if (!race->earlier.accessor || !race->later.accessor)
        return false;
    if (!ws_race_is_in_one_block(race))
        return is_compaction(&checker->roster, race);
    return is_tile_scratch(checker, race) || is_triton_scratch(race) || is_pipeline_end(checker, race) ||
           is_spare_slot(&checker->roster, race);
}
