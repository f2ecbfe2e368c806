#include "tools/fuzz/campaign_json.h"

#include <inttypes.h>

static json_t *hash_json(uint64_t hash)
{
    return json_sprintf("%016" PRIx64, hash);
}

json_t *ws_campaign_json(const struct ws_campaign *campaign)
{
    json_t *shards = json_array(), *hashes = json_array();
    WS_VEC_EACH (shard, &campaign->shards)
        json_array_append_new(shards, json_integer(*shard));
    WS_VEC_EACH (hash, &campaign->outcomes)
        json_array_append_new(hashes, hash_json(*hash));
    return json_pack("{si so so ss ss sI so sI sI ss? si sI so}", "version", WS_CAMPAIGN_VERSION, "identity",
                     hash_json(campaign->identity), "seed", json_sprintf("%" PRIu64, campaign->seed),
                     "scheduler", campaign->scheduler, "memory", campaign->memory, "shard_count",
                     (json_int_t)campaign->shard_count, "shards", shards, "schedules",
                     (json_int_t)campaign->tried, "lone_launches", (json_int_t)campaign->lone_launches,
                     "search", ws_search_end_names[campaign->search], "status", campaign->status, "outcomes",
                     (json_int_t)campaign->outcomes.count, "outcome_hashes", hashes);
}

static json_t *story_json(struct ws_arena *arena, const char *story)
{
    json_t *lines = json_array();
    char *rest = ws_arena_strdup(arena, story);
    for (const char *line; (line = strsep(&rest, "\n")) && *line;)
        json_array_append_new(lines, ws_json_text(line));
    return lines;
}

void ws_add_schedule_json(json_t *finding, struct ws_results *results, const struct ws_finding_record *record)
{
    struct ws_arena arena = {0};
    ws_json_put(finding, "story", story_json(&arena, record->story));
    ws_json_put(finding, "replay", ws_json_text(record->replay));
    if (results->campaign.identity)
        ws_json_put(finding, "sighting",
                    json_pack("{so sI sI}", "key", hash_json(record->finding.key), "first",
                              (json_int_t)record->sighting.first, "schedules",
                              (json_int_t)record->sighting.schedules));
    ws_arena_free(&arena);
}
