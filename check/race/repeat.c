#include "check/race/repeat.h"

#include "check/race/region.h"

void ws_repeats_note_begin(struct ws_race_checker *checker)
{
    const struct ws_roster *roster = &checker->roster;
    checker->repeats.is_alone = checker->running.count == 1;
    checker->repeats.entered.count = 0;
    checker->repeats.current = (struct ws_launch_record){
        .task = roster->tasks.count - 1,
        .first_block = roster->blocks.count,
        .first_trail = roster->trails.count,
        .began = checker->now + 1,
    };
}

static struct ws_log_span span_of(const struct ws_race_region *region, const struct ws_launch_record *launch)
{
    return ws_log_during(&region->log, launch->began, launch->ended);
}

/* Returns false if the launch has left more than logs, or shares a generation with another. */
static bool complete_record(const struct ws_race_checker *checker, struct ws_launch_record *launch)
{
    launch->block_count = checker->roster.blocks.count - launch->first_block;
    launch->trail_count = checker->roster.trails.count - launch->first_trail;
    launch->ended = checker->now + 1;
    WS_VEC_EACH (number, &checker->repeats.entered) {
        const struct ws_global_region *global = checker->regions.items[*number];
        if (!global || global->region.ledger.traits)
            return false;
        struct ws_log_span span = span_of(&global->region, launch);
        if (span.first != global->region.log.generation_start)
            return false;
        launch->run_count += span.end - span.first;
    }
    return !checker->releases.count && !checker->legacies.count;
}

static bool repeats(const struct ws_race_checker *checker, const struct ws_launch_record *later,
                    const struct ws_launch_record *earlier)
{
    const struct ws_task_entry *tasks = checker->roster.tasks.items;
    if (tasks[later->task].stream != tasks[earlier->task].stream ||
        later->block_count != earlier->block_count || later->trail_count != earlier->trail_count ||
        later->run_count != earlier->run_count)
        return false;
    WS_VEC_EACH (number, &checker->repeats.entered) {
        const struct ws_race_region *region = &checker->regions.items[*number]->region;
        if (!ws_log_repeats(&region->log, &checker->roster, span_of(region, earlier), span_of(region, later)))
            return false;
    }
    return true;
}

static void move_in_roster(struct ws_roster *roster, const struct ws_launch_record *from,
                           const struct ws_launch_record *to)
{
    uint32_t distance = from->first_block - to->first_block;
    for (uint32_t i = 0; i < from->block_count; i++) {
        struct ws_block_entry block = roster->blocks.items[from->first_block + i];
        block.task = to->task;
        block.home -= distance;
        block.cluster -= distance;
        block.trail -= block.trail ? from->first_trail - to->first_trail : 0;
        roster->blocks.items[to->first_block + i] = block;
    }
    for (uint32_t i = 0; i < from->trail_count; i++)
        roster->trails.items[to->first_trail + i] = roster->trails.items[from->first_trail + i];
    roster->tasks.items[to->task] = roster->tasks.items[from->task];
    roster->tasks.count = from->task;
    roster->blocks.count = from->first_block;
    roster->trails.count = from->first_trail;
}

/* The next task will have the ids that `later` had, so nothing may go on naming them. */
static void take_place(struct ws_race_checker *checker, struct ws_launch_record *later,
                       const struct ws_launch_record *earlier)
{
    WS_VEC_EACH (number, &checker->repeats.entered) {
        struct ws_global_region *global = checker->regions.items[*number];
        struct ws_log *log = &global->region.log;
        struct ws_log_span span = span_of(&global->region, later);
        for (size_t i = span.first; i < span.end; i++)
            log->runs.items[i].block -= later->first_block - earlier->first_block;
        ws_log_remove(log, &checker->roster, span_of(&global->region, earlier));
        ws_global_region_forget_makers(global);
    }
    move_in_roster(&checker->roster, later, earlier);
    later->task = earlier->task;
    later->first_block = earlier->first_block;
    later->first_trail = earlier->first_trail;
}

void ws_repeats_note_end(struct ws_race_checker *checker)
{
    struct ws_repeats *all = &checker->repeats;
    struct ws_launch_record launch = all->current;
    if (!all->is_alone || checker->roster.tasks.items[launch.task].kind != WS_TASK_LAUNCH ||
        !complete_record(checker, &launch))
        return;
    size_t at = all->recent.count;
    while (at && !repeats(checker, &launch, &all->recent.items[at - 1]))
        at--;
    if (at) {
        take_place(checker, &launch, &all->recent.items[at - 1]);
        WS_VEC_REMOVE(&all->recent, at - 1);
    } else if (all->recent.count == WS_LONGEST_LAUNCH_CYCLE) {
        WS_VEC_REMOVE(&all->recent, 0);
    }
    WS_VEC_PUSH(&all->recent, launch);
}
