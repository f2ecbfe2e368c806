/* A campaign's part of the JSON report, as docs/formats.md describes it. Numbers that may pass 2^53 are
 * strings. */
#ifndef WS_TOOLS_FUZZ_CAMPAIGN_JSON_H
#define WS_TOOLS_FUZZ_CAMPAIGN_JSON_H

#include "tools/json.h"
#include "tools/results.h"

json_t *ws_campaign_json(const struct ws_campaign *campaign);

/* Adds what a finding has from its schedule: `story`, `replay`, and in a campaign `sighting`. */
void ws_add_schedule_json(json_t *finding, struct ws_results *results,
                          const struct ws_finding_record *record);

#endif
