/* What `warpsim fuzz` tried, as the reports give it. */
#ifndef WS_TOOLS_FUZZ_CAMPAIGN_H
#define WS_TOOLS_FUZZ_CAMPAIGN_H

#include "base/text.h"
#include "base/vec.h"

/* Users keep the reports of shards, and merge them later. */
enum { WS_CAMPAIGN_VERSION = 1 };

enum { WS_MOST_OUTCOMES = 4096 };

/* id, name, what the closing line says. Of several searches, the last of these counts. */
#define WS_SEARCH_ENDS(END)                                                                        \
    END(NONE, NULL, NULL)                                                                          \
    END(COMPLETE, "complete", "the search is complete")                                            \
    END(STEPS, "too-deep", "the search left out some orders of a long or asynchronous launch")     \
    END(THREADS, "too-wide", "the search left out a launch that has too many threads")             \
    END(HOST, "needs-host", "the search left out a launch that cannot run apart from its program") \
    END(SCHEDULES, "schedules", "the search stopped at the bound of `--schedules`")                \
    END(TIME, "time", "the search stopped at the bound of `--time`")                               \
    END(CUT, "cut-short", "the search was cut short")

enum ws_search_end {
#define END(id, name, phrase) WS_SEARCH_END_##id,
    WS_SEARCH_ENDS(END)
#undef END
        WS_SEARCH_END_COUNT
};

extern const char *const ws_search_end_names[WS_SEARCH_END_COUNT];

/* A zeroed struct is no campaign. */
struct ws_campaign {
    uint64_t identity; /* Of the program and the options: what all shards share. Never 0. */
    uint64_t seed;
    const char *scheduler, *memory; /* An option's value, or "mixed". */
    uint32_t shard_count;
    WS_VEC(uint32_t) shards; /* Those that it covers, from 1. */

    uint64_t tried;
    uint64_t lone_launches;    /* How many launches were fuzzed apart from the rest of their program. */
    WS_VEC(uint64_t) outcomes; /* The lowest of their hashes, in rising order. */
    enum ws_search_end search;
    int status; /* The exit status, but for findings and errors. */
};

/* Of a finding that the plain schedule does not give. Otherwise zeros. */
struct ws_fuzz_sighting {
    uint64_t first;     /* The number of the first schedule that gave it. */
    uint64_t schedules; /* How many did. */
};

void ws_campaign_add_outcome(struct ws_campaign *campaign, uint64_t hash);

/* " under 200 schedules (seed 0, mixed policies, both memory models), with 3 distinct outcomes" */
void ws_campaign_describe(const struct ws_campaign *campaign, struct ws_text *out);

void ws_campaign_free(struct ws_campaign *campaign);

#endif
