/* The command's side of probe.h: the evidence of one run, over all its processes. A zeroed struct is empty.
 */
#ifndef WS_TOOLS_FUZZ_EVIDENCE_H
#define WS_TOOLS_FUZZ_EVIDENCE_H

#include "sim/schedule.h"
#include "tools/fuzz/probe.h"

struct ws_buffer_record {
    struct ws_digest digest;
    struct ws_text content; /* Empty unless it was asked for. */
};

typedef WS_VEC(struct ws_buffer_record) ws_buffer_records;
typedef WS_VEC(struct ws_conflict) ws_conflicts;

struct ws_evidence {
    struct ws_run_state state; /* Its flags add up. */
    bool has_several_programs; /* So no one fingerprint fits. */
    struct ws_text story, printed;
    ws_choices choices;
    ws_conflicts conflicts;
    ws_buffer_records buffers;
};

/* Returns false for a note that makes no sense. */
bool ws_evidence_add(struct ws_evidence *evidence, const struct ws_evidence_note *note);

/* Leaves the evidence empty and usable. */
void ws_evidence_free(struct ws_evidence *evidence);

#endif
