#include "tools/forecast.h"

#include <inttypes.h>

#include "base/clock.h"
#include "tools/names.h"

enum {
    /* In milliseconds. */
    EARLIEST_ESTIMATE = 2000,
    LONG_LAUNCH = 15000,
    LONG_RUN = 30000,

    MANY_REPEATS = 5,
    NEWSWORTHY_FACTOR = 4, /* A further estimate must be this many times the last. */
};

static const char *duration_text(struct ws_arena *arena, uint64_t milliseconds)
{
    static const struct {
        const char *name;
        uint64_t milliseconds;
    } units[] = {{"days", 86400000}, {"hours", 3600000}, {"minutes", 60000}, {"seconds", 1000}};
    size_t unit = 0;
    while (unit + 1 < ARRAY_LEN(units) && milliseconds < 2 * units[unit].milliseconds)
        unit++;
    return ws_arena_printf(arena, "%.0f %s", (double)milliseconds / (double)units[unit].milliseconds,
                           units[unit].name);
}

static void offer_options(const struct ws_forecast *forecast, struct ws_terminal *terminal)
{
    ws_say(terminal, WS_PLAIN,
           "  help: for a partial verdict sooner, use `--blocks 8`, `--launches-per-shape 1`%s\n",
           forecast->precedes_fuzzing ? " or `--stop-after N`" : ", `--stop-after N` or `--time SECONDS`");
    ws_terminal_flush(terminal);
}

void ws_forecast_launch(struct ws_forecast *forecast, const struct ws_launch_note *launch,
                        const struct ws_progress_note *progress, struct ws_terminal *terminal)
{
    /* Until a block has ended, they may all be resident and nearly done. */
    double factor = progress->blocks_done ? (double)progress->blocks / (double)progress->blocks_done : 1;
    uint64_t estimate =
        (uint64_t)WS_MIN(factor * (double)progress->milliseconds, (double)(UINT64_C(1) << 60));
    if (progress->milliseconds < EARLIEST_ESTIMATE || estimate < LONG_LAUNCH ||
        estimate < forecast->longest_told * NEWSWORTHY_FACTOR)
        return;
    struct ws_arena arena = {0};
    forecast->longest_told = estimate;
    ws_say(terminal, WS_PLAIN,
           "warpsim: note: launch %" PRIu64 " of `%s` will take %s %s: %" PRIu64 " of its %" PRIu64
           " blocks have ended\n",
           launch->number, ws_name_parts(&arena, launch->kernel).qualified,
           progress->blocks_done ? "about" : "more than", duration_text(&arena, estimate),
           progress->blocks_done, progress->blocks);
    offer_options(forecast, terminal);
    ws_arena_free(&arena);
}

void ws_forecast_repeats(struct ws_forecast *forecast, const struct ws_launch_note *launch,
                         struct ws_terminal *terminal)
{
    if (forecast->has_told_repeats)
        return;
    const struct ws_dim3 sizes[] = {launch->grid, launch->block};
    uint64_t count = ++*ws_map_at(&forecast->launches_by_shape,
                                  ws_hash_bytes((uintptr_t)launch->kernel, sizes, sizeof sizes));
    uint64_t now = ws_milliseconds_now();
    if (!forecast->first_launch_at)
        forecast->first_launch_at = now;
    if (count < MANY_REPEATS || now - forecast->first_launch_at < LONG_RUN)
        return;
    struct ws_arena arena = {0};
    forecast->has_told_repeats = true;
    ws_say(terminal, WS_PLAIN,
           "warpsim: note: after %s, `%s` has been launched %" PRIu64 " times with one shape\n",
           duration_text(&arena, now - forecast->first_launch_at),
           ws_name_parts(&arena, launch->kernel).qualified, count);
    offer_options(forecast, terminal);
    ws_arena_free(&arena);
}

void ws_forecast_free(struct ws_forecast *forecast)
{
    ws_map_free(&forecast->launches_by_shape);
}
