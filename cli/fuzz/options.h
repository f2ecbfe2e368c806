/* The options that choose schedules. Their rows are in option_table.c. */
#ifndef WS_CLI_FUZZ_OPTIONS_H
#define WS_CLI_FUZZ_OPTIONS_H

#include "cli/option_table.h"

enum ws_status ws_set_scheduler(const struct ws_option_use *use);
enum ws_status ws_set_schedule(const struct ws_option_use *use);
enum ws_status ws_set_time(const struct ws_option_use *use);
enum ws_status ws_set_shard(const struct ws_option_use *use);
enum ws_status ws_set_exhaustive(const struct ws_option_use *use);
enum ws_status ws_set_tolerance(const struct ws_option_use *use);

/* Once all are read: refuses those that do not go together, and gives the settings their token. */
enum ws_status ws_settle_schedule(struct ws_options *options, struct ws_error *error);

/* A program has no `random` buffers, so its `--seed` needs a policy. */
enum ws_status ws_refuse_idle_seed(const struct ws_options *options, struct ws_error *error);

/* Adds words of the command line, from `first` up to `end`, to the command that replays a schedule, unless
 * they are an option that it must not have. `option` is NULL for other words. */
void ws_keep_for_replay(struct ws_options *options, const struct ws_option *option, const char *const *first,
                        const char *const *end);

#endif
