/* A run that ends well having checked nothing is an error, so that CI cannot pass on it. */
#ifndef WS_CLI_VACUOUS_H
#define WS_CLI_VACUOUS_H

#include "cli/options.h"
#include "tools/results.h"

/* For a program that exited with 0. `first_launch` is the number of its first: a capsule's keeps its own. */
enum ws_status ws_refuse_vacuous_run(const struct ws_options *options, const struct ws_results *results,
                                     uint64_t first_launch, struct ws_error *error);

#endif
