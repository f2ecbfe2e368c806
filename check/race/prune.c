#include "check/race/prune.h"

/* Both tables here forget an entry when another hashes to its slot. That only prunes less. */
enum { COVER_SLOTS = 8, SHORT_LIST = 32 };

/* What the stamps seen so far cover, for one sort of access in one stream. */
struct cover {
    ws_traits traits; /* 0 in an unused slot. */
    uint32_t task;    /* The earliest seen. */
    ws_byte_set by_later_tasks, by_task, by_sealed;
};

/* Finds the last stamp seen that the same threads made at the same instruction. */
struct twins {
    const struct ws_stamp **slots;
    uint32_t mask;
    const struct ws_stamp *few[2 * SHORT_LIST];
};

static bool in_one_stream(const struct ws_roster *roster, uint32_t task, uint32_t other)
{
    return roster->tasks.items[task].stream == roster->tasks.items[other].stream;
}

bool ws_supersedes(const struct ws_roster *roster, const struct ws_stamp *newer, const struct ws_stamp *older)
{
    const struct ws_accessor *accessor = ws_stamp_accessor(roster, newer),
                             *old_accessor = ws_stamp_accessor(roster, older);
    if (accessor->traits != old_accessor->traits)
        return false;
    const struct ws_block_entry *block = &roster->blocks.items[newer->by.block];
    if (newer->by.block == older->by.block) {
        return ws_same_threads(newer, accessor, older, old_accessor) ||
               (older->time < block->barrier_time && block->barrier_time <= newer->time);
    }
    uint32_t old_task = ws_stamp_task(roster, older);
    return old_task != block->task && in_one_stream(roster, old_task, block->task);
}

static void twins_begin(struct twins *twins, uint32_t count)
{
    uint32_t size = 2 * ws_lane_bit(ws_last_lane(count));
    twins->mask = size - 1;
    if (size <= ARRAY_LEN(twins->few))
        twins->slots = memset(twins->few, 0, size * sizeof *twins->few);
    else
        twins->slots = ws_calloc(size, sizeof *twins->slots);
}

static void twins_end(struct twins *twins)
{
    if (twins->slots != twins->few)
        free(twins->slots);
}

static const struct ws_stamp **twin_slot(const struct twins *twins, const struct ws_stamp *stamp)
{
    uint64_t who = (uint64_t)stamp->by.block << 32 | (uint32_t)stamp->by.accessor << 5 | stamp->by.warp;
    uint64_t what = (uint64_t)stamp->lanes << 32 | stamp->bytes;
    return &twins->slots[ws_hash_mix(who * UINT64_C(0x9e3779b97f4a7c15), what) & twins->mask];
}

static bool is_twin(const struct ws_stamp *twin, const struct ws_stamp *stamp)
{
    return twin && ws_same_maker(twin->by, stamp->by) && twin->lanes == stamp->lanes &&
           twin->bytes == stamp->bytes;
}

static struct cover *cover_for(struct cover *covers, const struct ws_roster *roster,
                               const struct ws_stamp *stamp)
{
    ws_traits traits = ws_stamp_accessor(roster, stamp)->traits;
    uint32_t task = ws_stamp_task(roster, stamp);
    struct cover *cover = &covers[(traits % 7 + roster->tasks.items[task].stream) % COVER_SLOTS];
    if (cover->traits != traits || !in_one_stream(roster, cover->task, task))
        *cover = (struct cover){.traits = traits, .task = task};
    else if (cover->task != task)
        *cover = (struct cover){
            .traits = traits, .task = task, .by_later_tasks = cover->by_later_tasks | cover->by_task};
    return cover;
}

/* A sealed weak read also covers the reads of its task that are still to come. */
static void note_witness(struct ws_stamp_list *list, const struct cover *cover)
{
    if (cover->traits == WS_WEAK_READ && (!list->witnessed || cover->task >= list->witness_task)) {
        list->witnessed = cover->by_sealed;
        list->witness_task = cover->task;
    }
}

/* Goes from the newest stamp to the oldest. One is covered by a later task of its stream, by a sealed stamp
 * of its own task, or by its twin. An observer gives way only to a sealed stamp, once it is sealed itself. */
static void prune_covered(struct ws_stamp_list *list, const struct ws_roster *roster, const bool *is_observer)
{
    struct cover covers[COVER_SLOTS] = {0};
    struct twins twins;
    twins_begin(&twins, list->count);
    for (uint32_t i = list->count; i--;) {
        struct ws_stamp *stamp = &list->stamps[i];
        const struct ws_stamp **twin = twin_slot(&twins, stamp);
        struct cover *cover = cover_for(covers, roster, stamp);
        bool is_sealed = ws_is_sealed(roster, stamp);
        bool is_needless =
            !(stamp->bytes & ~(cover->by_later_tasks | cover->by_sealed)) || is_twin(*twin, stamp);
        if (is_observer && is_observer[i])
            is_needless = is_sealed && !(stamp->bytes & ~cover->by_sealed);
        if (is_needless) {
            stamp->bytes = 0;
            continue;
        }
        *twin = stamp;
        cover->by_task |= stamp->bytes;
        if (is_sealed) {
            cover->by_sealed |= stamp->bytes;
            note_witness(list, cover);
        }
    }
    twins_end(&twins);
}

void ws_prune(struct ws_stamp_list *list, const struct ws_roster *roster)
{
    prune_covered(list, roster, NULL);
}

/* A read matters as an observer if it is the first of its twins after some write. */
static void find_observers(const struct ws_stamp_list *list, struct ws_stamps writes, bool *is_observer)
{
    struct twins twins;
    twins_begin(&twins, list->count);
    uint64_t last_write = 0;
    for (uint32_t i = 0, next_write = 0; i < list->count; i++) {
        const struct ws_stamp *read = &list->stamps[i], **twin = twin_slot(&twins, read);
        for (; next_write < writes.count && writes.items[next_write].time < read->time; next_write++)
            last_write = writes.items[next_write].time;
        is_observer[i] = last_write && !(is_twin(*twin, read) && (*twin)->time > last_write);
        *twin = read;
    }
    twins_end(&twins);
}

void ws_prune_strong_reads(struct ws_stamp_list *list, const struct ws_roster *roster,
                           struct ws_stamps writes)
{
    bool few[SHORT_LIST];
    bool *is_observer = list->count <= SHORT_LIST ? few : ws_calloc(list->count, sizeof *is_observer);
    find_observers(list, writes, is_observer);
    prune_covered(list, roster, is_observer);
    if (is_observer != few)
        free(is_observer);
}
