/* Results as the user reads them. These add to the terminal's pending text; the caller flushes it. */
#ifndef WS_TOOLS_TEXT_REPORT_H
#define WS_TOOLS_TEXT_REPORT_H

#include "tools/results.h"
#include "tools/terminal.h"

/* Marks the finding as shown. */
void ws_report_finding(struct ws_terminal *terminal, struct ws_results *results,
                       struct ws_finding_record *record);

void ws_report_whereabouts(struct ws_terminal *terminal, struct ws_results *results, size_t process);

/* Notes on the run as a whole, then the closing line that says what was checked. */
void ws_report_summary(struct ws_terminal *terminal, const struct ws_results *results);

/* That line's " under schedule TOKEN" or " under 200 schedules ...", or nothing for the plain schedule. */
void ws_describe_schedules(const struct ws_results *results, struct ws_text *out);

#endif
