/* Reads the JSON report of `warpsim fuzz` back, and joins those of one campaign's shards. */
#ifndef WS_TOOLS_FUZZ_SHARD_H
#define WS_TOOLS_FUZZ_SHARD_H

#include "tools/results.h"

/* The results start empty, and end as one machine's would in whatever order the reports come. */
enum ws_status ws_merge_shard(struct ws_results *results, const char *path, const struct ws_text *report,
                              struct ws_error *error);

/* After the last. Results that lack a shard are partial. */
void ws_finish_merge(struct ws_results *results);

#endif
