/* The way back from the JSON report to results. */
#ifndef WS_TOOLS_FUZZ_REPORT_READER_H
#define WS_TOOLS_FUZZ_REPORT_READER_H

#include "tools/json.h"
#include "tools/results.h"

struct ws_report_reader {
    struct ws_results *results; /* Its store keeps the strings. */
    const char *damage;         /* The first member that was missing or wrong, or NULL. */
};

/* The caller frees it. */
struct ws_campaign ws_read_campaign(struct ws_report_reader *reader, const json_t *campaign);

/* Adds the findings, errors and remarks. The plain run, which every shard makes, is taken from the first
 * report that has it. */
void ws_read_results(struct ws_report_reader *reader, const json_t *report);

#endif
