/* The commands that take a target, and `merge`. These functions write the reports, and return the exit
 * status. */
#ifndef WS_CLI_RUN_H
#define WS_CLI_RUN_H

#include "cli/options.h"
#include "tools/terminal.h"

int ws_run(const struct ws_options *options, struct ws_terminal *terminal);
int ws_merge(const struct ws_options *options, struct ws_terminal *terminal);

/* For a command line that is wrong. A report of an earlier run must not pass for this one's. */
int ws_refuse(const struct ws_options *options, struct ws_terminal *terminal, const struct ws_error *error);

#endif
