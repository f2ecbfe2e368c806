#include "tools/fuzz/evidence.h"

#define APPEND_ITEMS(vec, note)                                               \
    (WS_VEC_RESERVE(vec, (vec)->count + (note)->size / sizeof *(vec)->items), \
     append_items((vec)->items, &(vec)->count, sizeof *(vec)->items, note))

static bool append_items(void *items, size_t *count, size_t item_size, const struct ws_evidence_note *note)
{
    if (note->size % item_size)
        return false;
    memcpy((char *)items + *count * item_size, note->bytes, note->size);
    *count += note->size / item_size;
    return true;
}

static bool add_state(struct ws_evidence *evidence, const struct ws_evidence_note *note)
{
    struct ws_run_state state, *known = &evidence->state;
    if (note->size != sizeof state)
        return false;
    memcpy(&state, note->bytes, sizeof state);
    evidence->has_several_programs |=
        state.fingerprint && known->fingerprint && state.fingerprint != known->fingerprint;
    state.fingerprint = known->fingerprint ? known->fingerprint : state.fingerprint;
    state.flags |= known->flags;
    state.steps = WS_MAX(state.steps, known->steps);
    *known = state;
    return true;
}

static bool add_digest(struct ws_evidence *evidence, const struct ws_evidence_note *note)
{
    struct ws_buffer_record record = {0};
    if (note->size != sizeof record.digest)
        return false;
    memcpy(&record.digest, note->bytes, sizeof record.digest);
    WS_VEC_PUSH(&evidence->buffers, record);
    return record.digest.type < PTX_TYPE_COUNT;
}

static bool add_text(struct ws_text *text, const struct ws_evidence_note *note)
{
    ws_text_append(text, note->bytes, note->size);
    return true;
}

bool ws_evidence_add(struct ws_evidence *evidence, const struct ws_evidence_note *note)
{
    switch (note->kind) {
    case WS_EVIDENCE_TOKEN:
        return true;
    case WS_EVIDENCE_STORY:
        ws_text_free(&evidence->story);
        return add_text(&evidence->story, note);
    case WS_EVIDENCE_PRINTED:
        return add_text(&evidence->printed, note);
    case WS_EVIDENCE_STATE:
        return add_state(evidence, note);
    case WS_EVIDENCE_CHOICES:
        return APPEND_ITEMS(&evidence->choices, note);
    case WS_EVIDENCE_CONFLICTS:
        return APPEND_ITEMS(&evidence->conflicts, note);
    case WS_EVIDENCE_DIGEST:
        return add_digest(evidence, note);
    case WS_EVIDENCE_CONTENT:
        return evidence->buffers.count && add_text(&WS_VEC_LAST(&evidence->buffers)->content, note);
    default:
        return false;
    }
}

void ws_evidence_free(struct ws_evidence *evidence)
{
    WS_VEC_EACH (record, &evidence->buffers)
        ws_text_free(&record->content);
    WS_VEC_FREE(&evidence->buffers);
    WS_VEC_FREE(&evidence->choices);
    WS_VEC_FREE(&evidence->conflicts);
    ws_text_free(&evidence->story);
    ws_text_free(&evidence->printed);
    *evidence = (struct ws_evidence){0};
}
