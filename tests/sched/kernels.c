#include "tests/sched/kernels.h"

static bool always(void *listener __attribute__((unused)),
                   const struct ws_task *launch __attribute__((unused)))
{
    return true;
}

bool bench_open(struct bench *bench, struct test *t, const char *kernel, struct rig_launch launch,
                struct ws_device_options options)
{
    static const uint32_t zeros[OUT_WORDS];
    options.should_pause = always;
    bench->trial = NULL;
    if (!rig_open(&bench->rig, t, kernel, options))
        return false;
    launch.arguments[0] = bench->buffer = rig_buffer(&bench->rig, sizeof zeros, zeros);
    rig_queue(&bench->rig, launch);
    if (CHECK_EQ(t, "pauses", rig_run(&bench->rig), WS_RUN_PAUSED))
        bench->trial = ws_trial_open(bench->rig.device);
    return bench->trial;
}

void bench_close(struct bench *bench)
{
    if (bench->trial)
        ws_trial_close(bench->trial);
    rig_close(&bench->rig);
}

const uint32_t *bench_out(const struct bench *bench)
{
    return (const uint32_t *)ws_memory_find(ws_device_memory(bench->rig.device), bench->buffer)->bytes;
}

uint64_t bench_digest(const struct bench *bench)
{
    return ws_hash_bytes(ws_device_fault(bench->rig.device), bench_out(bench), OUT_WORDS * sizeof(uint32_t));
}

const uint32_t *bench_try(struct bench *bench, const struct ws_schedule *schedule, unsigned records)
{
    enum ws_run_result result = ws_trial_run(bench->trial, schedule, records, &bench->rig.error);
    CHECK_EQ(bench->rig.t, ws_policy_names[schedule->policy], result, WS_RUN_IDLE);
    return bench_out(bench);
}

struct ws_schedule bench_recorded(const struct bench *bench, struct ws_schedule followed)
{
    followed.policy = WS_POLICY_FORCED;
    followed.choices = (ws_choices){0};
    WS_VEC_EACH (choice, &ws_device_recording(bench->rig.device)->choices)
        WS_VEC_PUSH(&followed.choices, *choice);
    return followed;
}
