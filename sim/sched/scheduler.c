/* A scheduler's life, and the choices that it makes, records or is given. */
#include "sim/sched/scheduler.h"

#include "sim/debug/player.h"
#include "sim/timing/timing.h"
#include "sim/weak/weak.h"

enum { MOST_RECORDED_CHOICES = 1 << 16 };

static const struct ws_policy *const policies[WS_POLICY_COUNT] = {
    [WS_POLICY_ROUND_ROBIN] = &ws_round_robin_policy,
    [WS_POLICY_GREEDY] = &ws_greedy_policy,
    [WS_POLICY_REVERSE] = &ws_reverse_policy,
    [WS_POLICY_RANDOM] = &ws_random_policy,
    [WS_POLICY_PCT] = &ws_pct_policy,
    [WS_POLICY_PARK] = &ws_park_policy,
    [WS_POLICY_AIM] = &ws_aim_policy,
    [WS_POLICY_FORCED] = &ws_forced_policy,
};

/* The three that take no seed have one order each, so they come once. */
enum ws_policy_id ws_mixed_policy(uint64_t index)
{
    static const enum ws_policy_id first[] = {WS_POLICY_REVERSE, WS_POLICY_ROUND_ROBIN, WS_POLICY_GREEDY};
    static const enum ws_policy_id cycle[] = {WS_POLICY_PARK, WS_POLICY_RANDOM, WS_POLICY_AIM, WS_POLICY_PCT,
                                              WS_POLICY_PARK};
    return index < ARRAY_LEN(first) ? first[index] : cycle[(index - ARRAY_LEN(first)) % ARRAY_LEN(cycle)];
}

static uint64_t key_of(const struct ws_choice *choice)
{
    uint64_t key = ws_hash_mix(ws_hash_mix(0, (uint64_t)choice->kind << 32 | choice->warp), choice->launch);
    return ws_hash_mix(ws_hash_mix(key, choice->block), choice->step);
}

struct ws_scheduler *ws_scheduler_create(struct ws_device *device, const struct ws_schedule *schedule,
                                         unsigned records)
{
    struct ws_scheduler *scheduler = WS_NEW(struct ws_scheduler);
    scheduler->device = device;
    scheduler->schedule = *schedule;
    scheduler->schedule.choices = (ws_choices){0};
    scheduler->is_timed = device->options.is_timed && schedule->policy == WS_POLICY_PLAIN;
    scheduler->policy = scheduler->is_timed ? &ws_timed_policy : policies[schedule->policy];
    scheduler->records = records;
    scheduler->random.state = ws_hash_mix(schedule->seed, 0);
    scheduler->dice.state = ws_hash_mix(ws_hash_mix(schedule->seed, 0), 1);
    scheduler->last =
        (struct ws_choice){.kind = WS_CHOICE_SWITCH, .warp = WS_MAX_WARPS}; /* Before any step. */
    WS_VEC_EACH (choice, &schedule->choices) {
        if (ws_is_by_hand(choice->kind))
            continue;
        *ws_map_at(&scheduler->forced, key_of(choice)) = choice->value;
        WS_VEC_PUSH(&scheduler->schedule.choices, *choice);
    }
    return scheduler;
}

void ws_scheduler_destroy(struct ws_scheduler *scheduler)
{
    if (!scheduler)
        return;
    ws_schedule_free(&scheduler->schedule);
    ws_map_free(&scheduler->forced);
    WS_VEC_FREE(&scheduler->grids);
    WS_VEC_FREE(&scheduler->queue.heap);
    WS_VEC_FREE(&scheduler->pollers);
    WS_VEC_FREE(&scheduler->tired);
    WS_VEC_FREE(&scheduler->held);
    WS_VEC_FREE(&scheduler->recording.choices);
    WS_VEC_FREE(&scheduler->recording.conflicts);
    ws_conflict_finder_free(&scheduler->conflicts);
    ws_story_free(&scheduler->story);
    free(scheduler);
}

void ws_device_follow(struct ws_device *device, const struct ws_schedule *schedule, unsigned records)
{
    ws_scheduler_destroy(device->scheduler);
    device->scheduler = ws_scheduler_create(device, schedule, records);
    device->options.reconvergence = schedule->reconvergence;
    ws_follow_moves(device, &schedule->choices);
}

bool ws_device_holds_work(const struct ws_device *device)
{
    return ws_steers_all(device->scheduler) && device->streams.count > 1;
}

const struct ws_recording *ws_device_recording(const struct ws_device *device)
{
    static const struct ws_recording nothing;
    return device->scheduler ? &device->scheduler->recording : &nothing;
}

size_t ws_device_story(const struct ws_device *device, struct ws_arena *arena, const char ***lines)
{
    return device->scheduler ? ws_story_tell(&device->scheduler->story, arena, lines) : 0;
}

uint64_t ws_settle_choice(struct ws_scheduler *scheduler, const struct ws_choice *proposal)
{
    struct ws_choice choice = *proposal;
    if (scheduler->policy == &ws_forced_policy) {
        const uint64_t *forced = ws_map_find(&scheduler->forced, key_of(&choice));
        choice.value = forced ? *forced : 0;
    }
    if (!choice.value || !(scheduler->records & WS_RECORD_CHOICES))
        return choice.value;
    struct ws_recording *recording = &scheduler->recording;
    recording->choices_overflowed |= recording->choices.count == MOST_RECORDED_CHOICES;
    if (!recording->choices_overflowed)
        WS_VEC_PUSH(&recording->choices, choice);
    return choice.value;
}

uint64_t ws_decide(struct ws_warp *warp, enum ws_choice_kind kind, uint64_t proposal)
{
    struct ws_scheduler *scheduler = warp->block->grid->device->scheduler;
    if (!proposal && !scheduler->forced.count)
        return 0;
    struct ws_choice choice = {kind,        warp->task->launch_number, warp->block->info.index,
                               warp->index, warp->standing.steps,      proposal};
    return ws_settle_choice(scheduler, &choice);
}

void ws_tell_of_miss(const struct ws_warp *warp, const struct ws_miss *miss)
{
    struct ws_scheduler *scheduler = warp->block->grid->device->scheduler;
    if (scheduler->records & WS_RECORD_STORY)
        ws_story_miss(&scheduler->story, warp, miss);
}

struct ws_random *ws_dice(struct ws_device *device)
{
    return &device->scheduler->dice;
}

/* In steps of the launch. Of 8 operations 4 wait until they are needed, and 2 land at once. Tokens rest on
 * these dice. */
static uint64_t propose_delay(struct ws_random *dice)
{
    enum { SHORT_DELAY = 16, LONG_DELAY = 512 };
    uint64_t roll = ws_random_below(dice, 8);
    if (roll < 6)
        return roll >= 4;
    return 1 + ws_random_below(dice, roll == 6 ? SHORT_DELAY : LONG_DELAY);
}

uint64_t ws_choose_landing(struct ws_warp *warp, struct ws_place place)
{
    struct ws_scheduler *scheduler = warp->block->grid->device->scheduler;
    if (!scheduler->landing.is_made && !scheduler->search && !scheduler->is_timed) {
        scheduler->landing.is_made = true;
        scheduler->landing.delay = ws_decide(warp, WS_CHOICE_LANDING, propose_delay(&scheduler->dice));
        if (scheduler->landing.delay && scheduler->records & WS_RECORD_STORY)
            ws_story_aside(&scheduler->story, WS_CHOICE_LANDING, warp, place, 0);
    }
    return scheduler->landing.delay ? warp->block->grid->plan->steps + scheduler->landing.delay : 0;
}

bool ws_delays_task(struct ws_scheduler *scheduler, const struct ws_task *task)
{
    bool has_rival = false;
    WS_VEC_EACH (stream, &scheduler->device->streams)
        has_rival |= (*stream)->index != task->stream && (*stream)->first;
    struct ws_choice choice = {.kind = WS_CHOICE_DELAY, .block = task->stream, .step = task->sequence};
    /* Half of all seeds make one stream slow, so that a whole run of another's tasks can overtake it. */
    size_t streams = scheduler->device->streams.count,
           slow = ws_hash_mix(scheduler->schedule.seed, 3) % (2 * streams);
    uint32_t odds = has_rival ? scheduler->policy->delay_odds : 0;
    choice.value = odds && (slow < streams ? task->stream == slow : ws_one_in(scheduler, odds));
    bool is_delayed = ws_settle_choice(scheduler, &choice);
    if (is_delayed && scheduler->records & WS_RECORD_STORY)
        ws_story_of_task(&scheduler->story, WS_CHOICE_DELAY, task, 0);
    return is_delayed;
}

void ws_note_step_access(struct ws_warp *warp, const struct ws_access *access)
{
    struct ws_scheduler *scheduler = warp->block->grid->device->scheduler;
    scheduler->access =
        (struct ws_step_access){access->form, ws_site_number(warp->frame->code, access->place.pc)};
    bool aims_by_itself = scheduler->policy == &ws_aim_policy && !scheduler->schedule.aim.first;
    if (scheduler->records & WS_RECORD_CONFLICTS || aims_by_itself)
        ws_find_conflicts(&scheduler->conflicts, warp, access, &scheduler->recording);
    if (scheduler->records & WS_RECORD_STORY)
        ws_story_access(&scheduler->story, warp, access);
    if (scheduler->search)
        ws_search_note_access(scheduler->search, warp, access);
}

static uint64_t settle_for_launch(struct ws_scheduler *scheduler, const struct ws_grid *grid,
                                  enum ws_choice_kind kind, uint64_t proposal)
{
    struct ws_choice choice = {.kind = kind, .launch = grid->task->launch_number, .value = proposal};
    uint64_t value = ws_settle_choice(scheduler, &choice);
    if (value && scheduler->records & WS_RECORD_STORY)
        ws_story_of_task(&scheduler->story, kind, grid->task, value);
    return value;
}

void ws_schedule_grid(struct ws_grid *grid)
{
    struct ws_scheduler *scheduler = grid->device->scheduler;
    ws_check_fingerprint(grid->device, grid);
    bool is_chosen = scheduler && scheduler->policy &&
                     (scheduler->is_timed ? grid->task->is_checked
                                          : scheduler->schedule.launch == (int64_t)grid->task->launch_number);
    if (grid->device->error.status != WS_OK || !(is_chosen || ws_steers_all(scheduler)))
        return;
    struct ws_plan *plan = grid->plan = WS_NEW(struct ws_plan);
    grid->is_steered = true;
    grid->is_weak = scheduler->schedule.is_weak;
    if (scheduler->policy->plan)
        scheduler->policy->plan(scheduler, grid);
    plan->block_order = settle_for_launch(scheduler, grid, WS_CHOICE_BLOCK_ORDER, plan->block_order);
    plan->residency = settle_for_launch(scheduler, grid, WS_CHOICE_RESIDENCY, plan->residency);
    plan->sms = settle_for_launch(scheduler, grid, WS_CHOICE_SMS, plan->sms);
    WS_VEC_PUSH(&scheduler->grids, grid);
    if (grid->is_weak)
        ws_weak_begin(grid);
}

/* Launches are only ever cut short all together. */
static void drop_warps(struct ws_scheduler *scheduler)
{
    while (scheduler->queue.heap.count)
        ws_queue_remove(&scheduler->queue, *WS_VEC_LAST(&scheduler->queue.heap));
    scheduler->pollers.count = scheduler->woken_pollers = scheduler->tired.count = 0;
    scheduler->current = scheduler->step.warp = NULL;
}

void ws_unschedule_grid(struct ws_grid *grid)
{
    struct ws_scheduler *scheduler = grid->device->scheduler;
    if (grid->is_weak)
        ws_weak_end(grid);
    if (ws_grid_is_finished(grid))
        ws_report_stranded_thread(grid);
    else
        drop_warps(scheduler);
    size_t index = 0;
    while (scheduler->grids.items[index] != grid)
        index++;
    WS_VEC_REMOVE(&scheduler->grids, index);
    scheduler->held.count = 0; /* It may name warps of this grid. */
    if (!scheduler->grids.count)
        ws_conflict_finder_forget(&scheduler->conflicts);
    ws_map_free(&grid->plan->early);
    free(grid->plan);
    grid->plan = NULL;
}
