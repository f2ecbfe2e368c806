#include "tools/budget.h"

#include "base/clock.h"
#include "sim/omit.h"
#include "tools/names.h"

static void tell(struct ws_budget *budget, enum ws_omission_cause cause, const char *name, uint64_t blocks)
{
    ws_uplink_tell(budget->uplink,
                   &(struct ws_message){.type = WS_MESSAGE_OMISSION, .omission = {cause, name, 1, blocks}});
}

bool ws_budget_times_out(struct ws_budget *budget, const char *kernel, uint64_t blocks_left)
{
    uint64_t deadline = budget->uplink->settings.limits.deadline;
    if (deadline && !budget->is_out_of_time && ws_milliseconds_now() >= deadline) {
        budget->is_spent = budget->is_out_of_time = true;
        tell(budget, WS_OMITTED_AFTER_TIME, kernel, blocks_left);
    }
    return budget->is_out_of_time;
}

static uint64_t shape_of_launch(const struct ws_launch *launch)
{
    const struct ws_dim3 sizes[] = {launch->grid, launch->block, launch->cluster};
    return ws_hash_bytes(ws_hash_mix((uintptr_t)launch->kernel, launch->dynamic_shared_bytes), sizes,
                         sizeof sizes);
}

static uint64_t shape_of_routine(const struct ws_task *task)
{
    uint64_t shape = ws_hash_text(0, task->call.name);
    for (size_t i = 0; i < task->routine.touch_count; i++)
        shape =
            ws_hash_mix(ws_hash_mix(shape, task->routine.touches[i].width), task->routine.touches[i].height);
    return shape;
}

static bool is_one_too_many(struct ws_budget *budget, uint64_t shape)
{
    uint64_t most = budget->uplink->settings.limits.launches_per_shape;
    return most && ++*ws_map_at(&budget->runs_by_shape, shape) > most;
}

static bool skips_routine(struct ws_budget *budget, const struct ws_task *task)
{
    if (budget->uplink->settings.limits.skips_others) {
        tell(budget, WS_OMITTED_OTHER_CALL, task->call.name, 0);
        return true;
    }
    if (!is_one_too_many(budget, shape_of_routine(task)))
        return false;
    tell(budget, WS_OMITTED_CALL, task->call.name, 0);
    return true;
}

/* Launches that `--kernel` or `--launch` pass over must not use up the share of those that they choose. */
static bool skips_launch(struct ws_budget *budget, const struct ws_task *task)
{
    const struct ws_settings *settings = &budget->uplink->settings;
    uint64_t blocks = ws_dim3_volume(task->launch.grid);
    if (settings->limits.stop_after && budget->checked_launches == settings->limits.stop_after) {
        budget->is_spent = true;
        tell(budget, WS_OMITTED_AFTER_COUNT, task->kernel_name, blocks);
        return true;
    }
    bool is_checked = ws_selection_has(budget->selection, settings, task);
    if (settings->limits.skips_others && !is_checked) {
        tell(budget, WS_OMITTED_OTHER_LAUNCH, task->kernel_name, blocks);
        return true;
    }
    if (is_one_too_many(budget, ws_hash_mix(shape_of_launch(&task->launch), is_checked))) {
        tell(budget, WS_OMITTED_REPEAT, task->kernel_name, blocks);
        return true;
    }
    budget->checked_launches += is_checked;
    return false;
}

static bool should_skip(void *self, const struct ws_task *task)
{
    struct ws_budget *budget = self;
    if (budget->is_spent)
        return true;
    if (task->kind == WS_TASK_ROUTINE)
        return ws_budget_times_out(budget, task->call.name, 0) || skips_routine(budget, task);
    return ws_budget_times_out(budget, task->kernel_name, ws_dim3_volume(task->launch.grid)) ||
           skips_launch(budget, task);
}

static void on_blocks_left(void *self, const struct ws_task *launch, uint64_t blocks, bool was_given_up)
{
    tell(self, was_given_up ? WS_OMITTED_GIVEN_UP : WS_OMITTED_BLOCKS, launch->kernel_name, blocks);
}

static void on_count_cut_short(void *self, const struct ws_task *launch)
{
    struct ws_budget *budget = self;
    if ((*ws_map_at(&budget->counting_kernels, (uintptr_t)launch->launch.kernel))++)
        return;
    struct ws_arena arena = {0};
    const char *text = ws_arena_printf(
        &arena,
        "`%s` tests the result of a global atomic: under `--blocks`, code that runs once every block has "
        "counted itself, such as a reduction's last block, is not reached",
        ws_name_parts(&arena, launch->kernel_name).qualified);
    ws_uplink_tell(budget->uplink, &(struct ws_message){.type = WS_MESSAGE_REMARK, .text = text});
    ws_arena_free(&arena);
}

void ws_budget_attach(struct ws_budget *budget, struct ws_device *device)
{
    const struct ws_limits *limits = &budget->uplink->settings.limits;
    if (limits->launches_per_shape || limits->stop_after || limits->blocks || limits->deadline ||
        limits->skips_others)
        ws_device_omit(device, &(struct ws_omission_rules){limits->blocks, should_skip, on_blocks_left,
                                                           on_count_cut_short, budget});
}

void ws_budget_count_withheld(struct ws_budget *budget, const struct ws_finding *finding)
{
    tell(budget, WS_OMITTED_FINDING, finding->kernel, 0);
}
