/* `warpsim fuzz`, once its target is ready to start. */
#ifndef WS_CLI_FUZZ_FUZZ_H
#define WS_CLI_FUZZ_FUZZ_H

#include "cli/options.h"
#include "cli/supervisor.h"

/* ws_supervise, and then the campaign, which adds to the results and shows what it finds. */
enum ws_status ws_fuzz(const struct ws_options *options, const struct ws_job *job, bool is_bare_kernel,
                       struct ws_results *results, struct ws_terminal *terminal, int *status,
                       struct ws_error *error);

#endif
