/* `warpsim parse`. */
#ifndef WS_CLI_PARSE_H
#define WS_CLI_PARSE_H

#include "cli/options.h"
#include "tools/terminal.h"

/* Lists the kernels on standard output, and returns the exit status. */
int ws_parse(const struct ws_options *options, struct ws_terminal *terminal);

#endif
