/* Results as the JSON report that docs/formats.md describes. */
#ifndef WS_TOOLS_JSON_REPORT_H
#define WS_TOOLS_JSON_REPORT_H

#include "tools/json.h"
#include "tools/results.h"

void ws_report_json(struct ws_results *results, struct ws_text *out);

/* Parts of it, which the HTML report carries too. */
json_t *ws_finding_json(struct ws_results *results, const struct ws_finding_record *record);
json_t *ws_site_json(struct ws_source_files *sources, const struct ws_site *site);
json_t *ws_leak_json(struct ws_source_files *sources, const struct ws_leak_record *leak);
json_t *ws_remark_json(const struct ws_remark *remark);

#endif
