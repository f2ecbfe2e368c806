/* The parts of results.h that have to do with schedules. */
#include "tools/results.h"

const char *ws_results_replay(struct ws_results *results, const char *token)
{
    if (!token || !results->before_token)
        return NULL;
    return ws_arena_printf(&results->store.arena, "%s%s%s", results->before_token, token,
                           results->after_token);
}

/* A process that another started may not be the only program, so its fingerprint stays out of the token. */
static void take_token(struct ws_results *results, size_t process, const struct ws_evidence_note *note)
{
    struct ws_process_record *record = &results->processes.items[process];
    if (!record->is_descendant && !results->evidence.has_several_programs)
        record->token = ws_arena_strndup(&results->store.arena, note->bytes, note->size);
}

/* A finding's story ends with its launch. */
static void take_story(struct ws_results *results, size_t process)
{
    WS_VEC_EACH (record, &results->findings) {
        if (record->process == process &&
            (!record->story || ws_running_launch(&results->processes.items[process], record->finding.launch)))
            record->story = ws_arena_strdup(&results->store.arena, ws_text_chars(&results->evidence.story));
    }
}

bool ws_results_add_evidence(struct ws_results *results, size_t process, const struct ws_evidence_note *note)
{
    if (!ws_evidence_add(&results->evidence, note))
        return false;
    if (note->kind == WS_EVIDENCE_TOKEN)
        take_token(results, process, note);
    else if (note->kind == WS_EVIDENCE_STORY)
        take_story(results, process);
    return true;
}

void ws_results_add_sighting(struct ws_results *results, const struct ws_finding_record *record)
{
    const uint64_t *index = ws_map_find(&results->findings_by_key, record->finding.key);
    if (!index) {
        *ws_map_at(&results->findings_by_key, record->finding.key) = results->findings.count;
        WS_VEC_PUSH(&results->findings, *record);
        return;
    }
    struct ws_finding_record *known = &results->findings.items[*index];
    if (record->finding.severity > known->finding.severity) {
        *known = *record;
    } else if (record->finding.severity == known->finding.severity) {
        uint64_t schedules = known->sighting.schedules + record->sighting.schedules;
        if (record->sighting.first < known->sighting.first)
            *known = *record;
        known->sighting.schedules = schedules;
    }
}

static bool comes_before(const struct ws_finding_record *one, const struct ws_finding_record *other)
{
    if (!one->sighting.schedules || !other->sighting.schedules)
        return other->sighting.schedules;
    if (one->sighting.first != other->sighting.first)
        return one->sighting.first < other->sighting.first;
    if (one->finding.kind != other->finding.kind)
        return one->finding.kind < other->finding.kind;
    return one->finding.key < other->finding.key;
}

void ws_results_sort_findings(struct ws_results *results)
{
    struct ws_finding_record *all = results->findings.items;
    for (size_t i = 1; i < results->findings.count; i++) {
        struct ws_finding_record record = all[i];
        size_t place = i;
        for (; place && comes_before(&record, &all[place - 1]); place--)
            all[place] = all[place - 1];
        all[place] = record;
    }
    for (size_t i = 0; i < results->findings.count; i++)
        *ws_map_at(&results->findings_by_key, all[i].finding.key) = i;
}
