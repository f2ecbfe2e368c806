/* Results as the JSON report that docs/usage.md describes. */
#ifndef WS_TOOLS_JSON_REPORT_H
#define WS_TOOLS_JSON_REPORT_H

#include "tools/results.h"

void ws_report_json(struct ws_results *results, struct ws_text *out);

#endif
