/* Results as SARIF 2.1.0, which code review tools and editors read. */
#ifndef WS_TOOLS_SARIF_REPORT_H
#define WS_TOOLS_SARIF_REPORT_H

#include "tools/results.h"

void ws_report_sarif(struct ws_results *results, struct ws_text *out);

#endif
