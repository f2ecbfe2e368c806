/* `warpsim merge`, apart from the reports and the status, which it has in common with `run`. */
#ifndef WS_CLI_FUZZ_MERGE_H
#define WS_CLI_FUZZ_MERGE_H

#include "cli/options.h"
#include "tools/results.h"
#include "tools/terminal.h"

/* Reads the shards' reports into the results, and shows their findings and errors. */
enum ws_status ws_merge_files(const ws_words *paths, struct ws_results *results, struct ws_terminal *terminal,
                              struct ws_error *error);

#endif
