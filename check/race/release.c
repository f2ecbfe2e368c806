/* PTX ISA, "Memory synchronization": a release pattern synchronises with an acquire pattern if the read
 * observes the write, through any number of atomics, and all their scopes meet. Inside a block any scopes
 * do. So each location has one sequence that only operations of device scope add to and read from, one
 * for each cluster, and one for each block. A strong store ends them all. */
#include "check/race/release.h"

#include "check/race/engine.h"
#include "check/race/order.h"

enum { WORD_BYTES = 4 };

/* One lane's access to one element. */
struct step {
    const struct ws_visit *visit;
    struct ws_knowledge *store;
    unsigned lane;
    uint64_t location; /* See location_of. */
    unsigned reaches;  /* As from ws_reaches_of. */
    ws_known warp_past;
};

/* An element smaller than a word is a location apart from the word that starts at the same address. */
static uint64_t location_of(uint64_t address, unsigned size)
{
    return address * 2 + (size < WORD_BYTES);
}

static struct ws_thread_order *own_order(const struct step *step)
{
    return ws_own_order(step->visit->block, step->visit->access->warp, step->lane);
}

static struct ws_far_release *far_release(const struct step *step, bool make)
{
    struct ws_race_checker *checker = step->visit->checker;
    if (!step->visit->access->allocation)
        return NULL;
    uint64_t *index = (make ? ws_map_at(&checker->release_by_address, step->location)
                            : ws_map_find(&checker->release_by_address, step->location));
    if (index && !*index) {
        WS_VEC_PUSH(&checker->releases, (struct ws_far_release){0});
        *index = checker->releases.count;
    }
    return index ? &checker->releases.items[*index - 1] : NULL;
}

static struct ws_near_release *near_release(const struct step *step, enum ws_sync_reach reach,
                                            const struct ws_far_release *far, bool make)
{
    struct ws_race_block *block = step->visit->block;
    struct ws_release_table *table = reach == WS_NEAR ? &block->releases : &block->cluster->releases;
    uint64_t *index = make ? ws_map_at(&table->by_location, step->location)
                           : ws_map_find(&table->by_location, step->location);
    if (!index)
        return NULL;
    if (!*index) {
        WS_VEC_PUSH(&table->releases, (struct ws_near_release){0});
        *index = table->releases.count;
    }
    struct ws_near_release *near = &table->releases.items[*index - 1];
    if (far && near->time < far->began)
        near->released = 0;
    return near;
}

static struct ws_pattern *own_pattern(const struct step *step, bool make)
{
    struct ws_race_block *block = step->visit->block;
    uint64_t key = (step->location * WS_MAX_WARPS + step->visit->access->warp) * WS_WARP_SIZE + step->lane;
    uint64_t *index =
        make ? ws_map_at(&block->pattern_by_thread, key) : ws_map_find(&block->pattern_by_thread, key);
    if (index && !*index) {
        WS_VEC_PUSH(&block->patterns, (struct ws_pattern){0});
        *index = block->patterns.count;
    }
    return index ? &block->patterns.items[*index - 1] : NULL;
}

static bool comes_from_stranger(const struct ws_visit *visit, const struct ws_far_release *far)
{
    const struct ws_running_task *task = visit->block->task;
    return far->released &&
           (far->has_strangers ||
            (far->task != task->id && !ws_task_precedes(&visit->checker->roster, far->task, task->task)));
}

static void acquire(const struct step *step, const ws_known seen[WS_REACHES])
{
    const struct ws_pattern *pattern = own_pattern(step, false);
    WS_EACH_LANE_IN (reach, step->reaches) {
        ws_known known = ws_known_join(step->store, seen[reach], pattern ? pattern->observed[reach] : 0);
        if (known)
            ws_learn(step->store, &own_order(step)->acquired, known);
    }
}

static void observe(const struct step *step)
{
    const struct ws_far_release *far = far_release(step, false);
    ws_known seen[WS_REACHES] = {0};
    WS_EACH_LANE_IN (reach, step->reaches & ~(1u << WS_FAR)) {
        const struct ws_near_release *near = near_release(step, reach, far, false);
        seen[reach] = near ? near->released : 0;
    }
    if (far && step->reaches >> WS_FAR & 1) {
        seen[WS_FAR] = far->released;
        step->visit->block->task->listens |= comes_from_stranger(step->visit, far);
    }
    if (step->visit->access->form->acquires) {
        acquire(step, seen);
    } else if (seen[WS_NEAR] || seen[WS_FAR] || seen[WS_CLUSTER_WIDE]) {
        struct ws_thread_order *thread = own_order(step);
        struct ws_pattern *pattern = own_pattern(step, true);
        for (unsigned reach = 0; reach < WS_REACHES; reach++) {
            ws_learn(step->store, &thread->observed[reach], seen[reach]);
            ws_learn(step->store, &pattern->observed[reach], seen[reach]);
        }
    }
}

static ws_known with_own_past(const struct step *step, ws_known known, uint64_t time)
{
    const struct ws_visit *visit = step->visit;
    ws_known own =
        ws_lanes_past(visit->checker, visit->block, visit->access->warp, ws_lane_bit(step->lane), time);
    return ws_known_join(step->store, known, own);
}

static void release_now(const struct step *step, ws_known released[WS_REACHES])
{
    ws_known past =
        ws_known_join(step->store, ws_thread_order(step->visit->warp, step->lane)->acquired, step->warp_past);
    past = with_own_past(step, past, step->visit->checker->now);
    struct ws_pattern *pattern = own_pattern(step, true);
    WS_EACH_LANE_IN (reach, step->reaches)
        released[reach] = pattern->released[reach] = past;
}

static void release_earlier(const struct step *step, ws_known released[WS_REACHES])
{
    const struct ws_pattern *pattern = own_pattern(step, false);
    WS_EACH_LANE_IN (reach, step->reaches) {
        struct ws_fence_view view = ws_thread_order(step->visit->warp, step->lane)->fenced[reach];
        if (view.own_time) {
            view = (struct ws_fence_view){.known = with_own_past(step, view.known, view.own_time)};
            own_order(step)->fenced[reach] = view;
        }
        released[reach] = ws_known_join(step->store, view.known, pattern ? pattern->released[reach] : 0);
    }
}

static void publish_far(const struct step *step, struct ws_far_release *far, ws_known released)
{
    const struct ws_visit *visit = step->visit;
    far->has_strangers = comes_from_stranger(visit, far);
    far->task = visit->block->task->id;
    ws_learn(step->store, &far->released, released);
    visit->block->published_time = visit->checker->now;
}

static void publish(const struct step *step)
{
    const struct ws_visit *visit = step->visit;
    ws_known released[WS_REACHES] = {0};
    if (visit->access->form->releases)
        release_now(step, released);
    else
        release_earlier(step, released);

    bool is_store = visit->access->form->kind == WS_WRITE, adds = released[WS_NEAR] != 0;
    if (!adds && !is_store)
        return;
    visit->region->has_releases |= adds;
    visit->region->has_small_releases |= adds && visit->access->form->element_size < WORD_BYTES;
    struct ws_far_release *far = far_release(step, adds);
    if (far && is_store)
        *far = (struct ws_far_release){.began = visit->checker->now};
    if (far && released[WS_FAR])
        publish_far(step, far, released[WS_FAR]);

    WS_EACH_LANE_IN (reach, ws_reaches_of(visit->block, WS_SCOPE_CLUSTER)) {
        struct ws_near_release *near = near_release(step, reach, far, adds);
        if (near) {
            near->released = ws_known_join(step->store, is_store ? 0 : near->released, released[reach]);
            near->time = visit->checker->now;
        }
    }
}

/* libcu++ builds a small atomic from an atomic on the word around it, so the two see each other's releases.
 */
static void observe_overlapping(struct step *step, uint64_t address)
{
    const struct ws_access_form *form = step->visit->access->form;
    if (form->element_size < WORD_BYTES) {
        step->location = location_of(address - address % WORD_BYTES, WORD_BYTES);
        observe(step);
    } else if (form->kind == WS_ATOMIC && step->visit->region->has_small_releases) {
        for (unsigned byte = 0; byte < WORD_BYTES; byte++) {
            step->location = location_of(address + byte, 1);
            observe(step);
        }
    }
}

static bool is_at_grid_barrier(const struct ws_visit *visit)
{
    const struct ws_allocation *allocation = visit->access->allocation;
    return visit->block->task->task->launch.cooperative && allocation && allocation->name &&
           strcmp(allocation->name, WS_GRID_BARRIER_NAME) == 0;
}

/* A block that is slow to leave one `grid.sync()` reads a count that others have raised for the next. It
 * might as well not have, so what that would order only hides races. So arrivals gather at the word before
 * the counter, which no thread polls, and the last of a round passes them on. */
static void arrive_at_grid_barrier(struct step *step, uint64_t address)
{
    struct ws_running_task *task = step->visit->block->task;
    task->grid_barrier = step->visit->region->address;
    step->location = location_of(address - WORD_BYTES, WORD_BYTES);
    publish(step);
    if (++task->grid_arrivals % ws_dim3_volume(task->task->launch.grid))
        return;
    struct ws_far_release gathered = *far_release(step, true);
    step->location = location_of(address, WORD_BYTES);
    *far_release(step, true) = gathered;
}

static void synchronise_element(struct step *step, uint64_t address)
{
    const struct ws_accessor *accessor = step->visit->footprint.accessor;
    if (accessor->observes)
        observe_overlapping(step, address);
    step->location = location_of(address, accessor->form->element_size);
    if (accessor->observes)
        observe(step);
    if (accessor->form->kind == WS_ATOMIC && is_at_grid_barrier(step->visit))
        arrive_at_grid_barrier(step, address);
    else if (accessor->form->kind != WS_READ)
        publish(step);
}

void ws_synchronise(const struct ws_visit *visit)
{
    const struct ws_access *access = visit->access;
    const struct ws_access_form *form = access->form;
    struct step step = {
        .visit = visit,
        .store = &visit->checker->knowledge,
        .reaches = ws_reaches_of(visit->block,
                                 access->allocation ? form->scope : WS_MIN(form->scope, WS_SCOPE_CLUSTER)),
        .warp_past = form->releases ? ws_warp_past(visit->checker, visit->block, access->warp) : 0,
    };
    uint64_t start =
        visit->region->address + (access->allocation ? 0 : ws_peer_address(visit->owner->rank, 0));
    WS_EACH_LANE_IN (lane, access->lanes) {
        step.lane = lane;
        uint64_t address = start + ws_lane_offset(&visit->footprint, lane);
        for (unsigned element = 0; element < form->size; element += form->element_size)
            synchronise_element(&step, address + element);
    }
}

void ws_releases_mark(struct ws_race_checker *checker)
{
    WS_VEC_EACH (far, &checker->releases)
        ws_knowledge_mark(&checker->knowledge, far->released);
}

void ws_releases_clear(struct ws_race_checker *checker)
{
    ws_map_free(&checker->release_by_address);
    WS_VEC_FREE(&checker->releases);
}

void ws_release_table_mark(struct ws_knowledge *store, const struct ws_release_table *table)
{
    WS_VEC_EACH (near, &table->releases)
        ws_knowledge_mark(store, near->released);
}

void ws_release_table_free(struct ws_release_table *table)
{
    ws_map_free(&table->by_location);
    WS_VEC_FREE(&table->releases);
}

void ws_block_releases_mark(struct ws_knowledge *store, const struct ws_race_block *block)
{
    ws_release_table_mark(store, &block->releases);
    WS_VEC_EACH (pattern, &block->patterns) {
        for (unsigned reach = 0; reach < WS_REACHES; reach++) {
            ws_knowledge_mark(store, pattern->released[reach]);
            ws_knowledge_mark(store, pattern->observed[reach]);
        }
    }
}

void ws_block_releases_clear(struct ws_race_block *block)
{
    if (!block->releases.releases.count && !block->patterns.count)
        return;
    ws_release_table_free(&block->releases);
    ws_map_free(&block->pattern_by_thread);
    WS_VEC_FREE(&block->patterns);
}
