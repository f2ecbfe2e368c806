#include "check/race/miss.h"

#include "check/race/report.h"

void ws_add_miss_note(struct ws_race_checker *checker, struct ws_finding *finding)
{
    const uint64_t *text = ws_map_find(&checker->miss_by_key, finding->key);
    if (text)
        ws_finding_note(finding, &checker->findings->arena, "%s", (const char *)(uintptr_t)*text);
}

void ws_note_miss(struct ws_race_checker *checker, const struct ws_miss *miss)
{
    if (miss->is_morally_strong)
        return;
    uint64_t key = ws_race_key(ws_place_key(miss->place), ws_place_key(miss->store_place));
    uint64_t *text = ws_map_at(&checker->miss_by_key, key);
    if (*text)
        return;
    *text = (uintptr_t)ws_miss_text(miss, &checker->findings->arena);
    const struct ws_finding *known = ws_findings_find(checker->findings, key);
    if (known) {
        struct ws_finding finding = *known;
        ws_add_miss_note(checker, &finding);
        ws_findings_add(checker->findings, &finding);
    }
}
