#include "base/finding.h"

const char *const ws_kind_names[WS_KIND_COUNT] = {
#define KIND(id, name) name,
    WS_FINDING_KINDS(KIND)
#undef KIND
};

const char *const ws_severity_names[WS_SEVERITY_COUNT] = {"note", "warning", "error"};

struct ws_finding *ws_findings_find(const struct ws_findings *log, uint64_t key)
{
    const uint64_t *index = ws_map_find(&log->by_key, key);
    return index ? log->all.items[*index] : NULL;
}

static void publish(struct ws_findings *log, struct ws_finding *finding)
{
    finding->published_count = finding->count;
    if (log->publish)
        log->publish(log->listener, finding);
}

struct ws_finding *ws_findings_add(struct ws_findings *log, const struct ws_finding *finding)
{
    struct ws_finding *kept = ws_findings_find(log, finding->key);
    if (!kept) {
        kept = WS_ARENA_NEW(&log->arena, struct ws_finding, 1);
        *ws_map_at(&log->by_key, finding->key) = log->all.count;
        WS_VEC_PUSH(&log->all, kept);
    }
    *kept = *finding;
    publish(log, kept);
    return kept;
}

void ws_findings_flush(struct ws_findings *log)
{
    WS_VEC_EACH (finding, &log->all) {
        if ((*finding)->count != (*finding)->published_count)
            publish(log, *finding);
    }
}

void ws_findings_free(struct ws_findings *log)
{
    ws_arena_free(&log->arena);
    WS_VEC_FREE(&log->all);
    ws_map_free(&log->by_key);
}

void ws_finding_note(struct ws_finding *finding, struct ws_arena *arena, const char *format, ...)
{
    size_t used = 0;
    while (used < WS_MAX_NOTES && finding->notes[used])
        used++;
    if (used == WS_MAX_NOTES)
        return;
    va_list args;
    va_start(args, format);
    finding->notes[used] = ws_arena_vprintf(arena, format, args);
    va_end(args);
}
