#include "check/race/idiom.h"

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
    for (size_t i = 0; i < ARRAY_LEN(kernels); i++) {
        if (strstr(roster->tasks.items[race->later.task].kernel_name, kernels[i]))
            return true;
    }
    return false;
}

static bool is_in_wide_tile(struct ws_race_checker *checker, const struct ws_accessor *accessor)
{
    enum { UNKNOWN, OUTSIDE, INSIDE };
    uint64_t *known = ws_map_at(&checker->in_wide_tile, accessor->id);
    if (*known == UNKNOWN) {
        struct ws_arena arena = {0};
        struct ws_site site = ws_place_site(accessor->place, &arena);
        *known = OUTSIDE;
        for (uint32_t i = 0; i < site.frame_count; i++) {
            const char *function = site.frames[i].function;
            if (function && strstr(function, "cooperative_groups::") && strstr(function, "multi_warp"))
                *known = INSIDE;
        }
        ws_arena_free(&arena);
    }
    return *known == INSIDE;
}

/* The collectives of a cooperative groups tile wider than a warp let shuffles order their scratch memory.
 * From sm_80 on that is the system's part of shared memory. Before, only line information tells. */
static bool is_tile_scratch(struct ws_race_checker *checker, const struct ws_race *race)
{
    return race->variable && (strcmp(race->variable->name, "(reserved)") == 0 ||
                              (is_in_wide_tile(checker, race->earlier.accessor) &&
                               is_in_wide_tile(checker, race->later.accessor)));
}

bool ws_is_library_idiom(struct ws_race_checker *checker, const struct ws_race *race)
{
    if (!race->earlier.accessor || !race->later.accessor)
        return false;
    return ws_race_is_in_one_block(race) ? is_tile_scratch(checker, race)
                                         : is_compaction(&checker->roster, race);
}
