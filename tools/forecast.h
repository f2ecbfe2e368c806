/* Tells the user early that a run will take long, and how to shorten it. A zeroed struct is ready for use. */
#ifndef WS_TOOLS_FORECAST_H
#define WS_TOOLS_FORECAST_H

#include "tools/message.h"
#include "tools/terminal.h"

struct ws_forecast {
    uint64_t longest_told; /* In milliseconds. */
    uint64_t first_launch_at;
    struct ws_map launches_by_shape;
    bool has_told_repeats;
    bool precedes_fuzzing; /* Then `--time` would not shorten this run. */
};

void ws_forecast_launch(struct ws_forecast *forecast, const struct ws_launch_note *launch,
                        const struct ws_progress_note *progress, struct ws_terminal *terminal);

/* As each launch begins, unless repeats are skipped already. */
void ws_forecast_repeats(struct ws_forecast *forecast, const struct ws_launch_note *launch,
                         struct ws_terminal *terminal);

void ws_forecast_free(struct ws_forecast *forecast);

#endif
