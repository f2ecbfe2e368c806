#include "tools/fuzz/campaign.h"

#include <inttypes.h>

const char *const ws_search_end_names[WS_SEARCH_END_COUNT] = {
#define END(id, name, phrase) name,
    WS_SEARCH_ENDS(END)
#undef END
};

static const char *const search_end_phrases[WS_SEARCH_END_COUNT] = {
#define END(id, name, phrase) phrase,
    WS_SEARCH_ENDS(END)
#undef END
};

/* Keeping the lowest gives the same list in whatever order, and on whichever machines, they were seen. */
void ws_campaign_add_outcome(struct ws_campaign *campaign, uint64_t hash)
{
    size_t low = 0, count = campaign->outcomes.count;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        if (campaign->outcomes.items[middle] == hash)
            return;
        if (campaign->outcomes.items[middle] < hash)
            low = middle + 1;
        else
            high = middle;
    }
    WS_VEC_RESERVE(&campaign->outcomes, count + 1);
    uint64_t *place = campaign->outcomes.items + low;
    memmove(place + 1, place, (count - low) * sizeof *place);
    *place = hash;
    campaign->outcomes.count = WS_MIN(count + 1, WS_MOST_OUTCOMES);
}

static void describe_choice(const struct ws_campaign *campaign, struct ws_text *out)
{
    if (campaign->search) {
        ws_text_printf(out, "%s", search_end_phrases[campaign->search]);
        return;
    }
    if (campaign->shards.count == 1 && campaign->shard_count > 1)
        ws_text_printf(out, "shard %u/%u, ", campaign->shards.items[0], campaign->shard_count);
    bool mixes_policies = strcmp(campaign->scheduler, "mixed") == 0;
    ws_text_printf(out, "seed %" PRIu64 ", %s %s, ", campaign->seed, campaign->scheduler,
                   mixes_policies ? "policies" : "policy");
    ws_text_printf(out, "%s memory",
                   strcmp(campaign->memory, "mixed") == 0 ? "coherent and weak" : campaign->memory);
}

void ws_campaign_describe(const struct ws_campaign *campaign, struct ws_text *out)
{
    size_t outcomes = campaign->outcomes.count;
    ws_text_printf(out, " under %" PRIu64 " schedule%s%s (", campaign->tried, ws_plural(campaign->tried),
                   campaign->lone_launches > 1 ? " of one launch at a time" : "");
    describe_choice(campaign, out);
    ws_text_printf(out, "), with %s%zu distinct outcome%s", outcomes == WS_MOST_OUTCOMES ? "at least " : "",
                   outcomes, ws_plural(outcomes));
}

void ws_campaign_free(struct ws_campaign *campaign)
{
    WS_VEC_FREE(&campaign->shards);
    WS_VEC_FREE(&campaign->outcomes);
}
