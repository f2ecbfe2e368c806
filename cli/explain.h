/* `warpsim explain`. */
#ifndef WS_CLI_EXPLAIN_H
#define WS_CLI_EXPLAIN_H

#include "cli/options.h"
#include "tools/terminal.h"

/* Prints each topic that the options name, or else the list of topics. Returns the exit status. */
int ws_explain(const struct ws_options *options, struct ws_terminal *terminal);

#endif
