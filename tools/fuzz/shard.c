#include "tools/fuzz/shard.h"

#include "tools/fuzz/report_reader.h"

static enum ws_status check_format(const json_t *report, const char *path, struct ws_error *error)
{
    const json_t *campaign = json_object_get(report, "campaign");
    json_int_t version = json_integer_value(json_object_get(campaign, "version"));
    if (!json_is_object(campaign)) {
        ws_fail(error, WS_BAD_INPUT, "`%s` is not the report of a campaign", path);
        return ws_error_help(error, "write it with `warpsim fuzz --shard K/N --report FILE.json`, and see "
                                    "whether that run could begin");
    }
    if (version == WS_CAMPAIGN_VERSION)
        return WS_OK;
    ws_fail(error, WS_UNSUPPORTED, "`%s` has a campaign of version %lld, and this warpsim reads version %d",
            path, version, WS_CAMPAIGN_VERSION);
    return ws_error_help(error, "merge it with the warpsim that wrote it");
}

static bool covers(const struct ws_campaign *campaign, uint32_t shard)
{
    WS_VEC_EACH (known, &campaign->shards) {
        if (*known == shard)
            return true;
    }
    return false;
}

static enum ws_status join(struct ws_campaign *whole, const struct ws_campaign *part, const char *path,
                           struct ws_error *error)
{
    if (!whole->identity)
        *whole = (struct ws_campaign){.identity = part->identity,
                                      .seed = part->seed,
                                      .scheduler = part->scheduler,
                                      .memory = part->memory,
                                      .shard_count = part->shard_count};
    if (whole->identity != part->identity || whole->shard_count != part->shard_count) {
        ws_fail(error, WS_BAD_INPUT, "`%s` is of another campaign than the reports before it", path);
        return ws_error_help(error, "shards must have one program, one N in `--shard K/N`, and the same "
                                    "options but for `--jobs`, `--time` and `--report`");
    }
    WS_VEC_EACH (shard, &part->shards) {
        if (covers(whole, *shard))
            return ws_fail(error, WS_BAD_INPUT, "`%s` repeats shard %u/%u", path, *shard, part->shard_count);
        WS_VEC_PUSH(&whole->shards, *shard);
    }
    WS_VEC_EACH (hash, &part->outcomes)
        ws_campaign_add_outcome(whole, *hash);
    whole->status = WS_MAX(whole->status, part->status);
    whole->tried += part->tried;
    whole->lone_launches = WS_MAX(whole->lone_launches, part->lone_launches);
    whole->search = WS_MAX(whole->search, part->search);
    return WS_OK;
}

static enum ws_status merge(struct ws_report_reader *reader, const json_t *report, const char *path,
                            struct ws_error *error)
{
    struct ws_campaign part = ws_read_campaign(reader, json_object_get(report, "campaign"));
    enum ws_status status = reader->damage ? WS_OK : join(&reader->results->campaign, &part, path, error);
    ws_campaign_free(&part);
    if (status == WS_OK && !reader->damage)
        ws_read_results(reader, report);
    if (reader->damage)
        return ws_fail(error, WS_BAD_INPUT, "`%s` is damaged: `%s` is missing or wrong", path,
                       reader->damage);
    return status;
}

enum ws_status ws_merge_shard(struct ws_results *results, const char *path, const struct ws_text *report,
                              struct ws_error *error)
{
    json_error_t why;
    json_t *root = json_loadb(ws_text_chars(report), report->length, 0, &why);
    if (!root)
        return ws_fail(error, WS_BAD_INPUT, "`%s` is not JSON: %s, at line %d", path, why.text, why.line);
    enum ws_status status = check_format(root, path, error);
    if (status == WS_OK)
        status = merge(&(struct ws_report_reader){.results = results}, root, path, error);
    json_decref(root);
    return status;
}

static int order_shards(const void *first, const void *second)
{
    uint32_t one = *(const uint32_t *)first, other = *(const uint32_t *)second;
    return (one > other) - (one < other);
}

void ws_finish_merge(struct ws_results *results)
{
    struct ws_campaign *campaign = &results->campaign;
    qsort(campaign->shards.items, campaign->shards.count, sizeof *campaign->shards.items, order_shards);
    ws_results_sort_findings(results);
    uint32_t missing = campaign->shard_count - campaign->shards.count, first = 1;
    if (!missing) {
        campaign->shard_count = campaign->shards.count = 1;
        return;
    }
    while (covers(campaign, first))
        first++;
    const char *others =
        missing > 1 ? ws_arena_printf(&results->store.arena, " and %u more", missing - 1) : "";
    ws_results_mark_partial(results, "no report was given for shard %u/%u%s", first, campaign->shard_count,
                            others);
}
