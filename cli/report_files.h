/* The files that a run reads its suppressions from, and writes its results to. */
#ifndef WS_CLI_REPORT_FILES_H
#define WS_CLI_REPORT_FILES_H

#include "cli/options.h"
#include "tools/results.h"
#include "tools/terminal.h"

/* Whether the name of the file says which format it has. */
bool ws_is_report_name(const char *path);

/* Tries every file, and fails with the last that could not be written. */
enum ws_status ws_write_reports(const struct ws_options *options, struct ws_results *results, bool is_final,
                                struct ws_error *error);

/* Also checks the file of `--write-suppressions`, so that no time is spent on a run that could not add to it.
 */
enum ws_status ws_read_suppressions(const struct ws_options *options, struct ws_results *results,
                                    struct ws_error *error);

/* Adds an entry for each finding that neither the run's suppressions nor that file cover. What the file
 * holds stays as it is. */
enum ws_status ws_write_suppressions(const struct ws_options *options, struct ws_results *results,
                                     struct ws_terminal *terminal, struct ws_error *error);

#endif
