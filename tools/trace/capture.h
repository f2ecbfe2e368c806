/* Reads what an instruction works on, from the warp that is about to issue it, or just has. */
#ifndef WS_TOOLS_TRACE_CAPTURE_H
#define WS_TOOLS_TRACE_CAPTURE_H

#include "tools/debug/value/catalog.h"
#include "tools/trace/record.h"

struct ws_traced_issue {
    const struct ws_device *device;
    struct ws_warp_view warp;
    struct ws_catalog *catalog;
    struct ws_arena *arena; /* For what is returned. */
};

/* "read", "write", "atomic", "access", "branch", "sync", or "" for what only computes. */
const char *ws_instruction_kind(const struct ptx_insn *insn);
bool ws_is_access(const struct ptx_insn *insn);

/* The active lanes that the guard lets through. */
ws_lanes ws_guarded_lanes(const struct ws_traced_issue *issue);

/* Before an access: fills in the record's `access` and `stored`. */
void ws_capture_access(const struct ws_traced_issue *issue, struct ws_trace_record *record);

/* Afterwards: fills in its `results`, unless the instruction still waits. */
void ws_capture_results(const struct ws_traced_issue *issue, struct ws_trace_record *record);

#endif
