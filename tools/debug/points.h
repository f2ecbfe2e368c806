/* The breakpoints, watchpoints and catchpoints of one process. The command numbers them and counts their
 * hits; here they are tied to instructions and memory, and their conditions are tested.
 *
 * A watchpoint that came with no focus is tied at the first kernel in which its expression has a meaning. */
#ifndef WS_TOOLS_DEBUG_POINTS_H
#define WS_TOOLS_DEBUG_POINTS_H

#include "tools/debug/code.h"

struct ws_debug_agent;
struct ws_exchange;

struct ws_tied_point {
    struct ws_point point;
    const struct ws_expression *condition; /* May be NULL. */
    struct ws_map levels;                  /* Of a breakpoint: by instruction, the outermost level plus 1. */
    const struct ws_value_shape *shape;    /* Of a watchpoint, once it is tied. */
    struct ws_watch watch;
};

struct ws_points {
    WS_VEC(struct ws_tied_point) all;
    struct ws_arena arena;
    struct ws_map user_frames; /* By a thread's place: ws_user_frame plus 1, which is slow for each hit. */
    bool have_changed;         /* The engine has yet to hear of it. */
    uint64_t tried_launch;     /* Plus 1: the last in which loose watchpoints were tried. */
};

/* After a module has joined the index. */
void ws_points_find_spots(struct ws_debug_agent *agent);
/* Tells the engine of any change. Not from one of its hooks. */
void ws_points_apply(struct ws_debug_agent *agent);

bool ws_points_mark(const struct ws_points *points, const struct ptx_insn *insn);
/* Whether the stop meets a point and its condition. It changes nothing but the stop's lanes. */
bool ws_points_confirm(struct ws_debug_agent *agent, struct ws_stop *stop);

/* Puts the points that the stop meets in the reply, and moves the focus to what a breakpoint names. */
void ws_note_points(struct ws_exchange *exchange, const struct ws_stop *stop, struct ws_focus *focus);

/* Whether some watchpoint is loose, and has not been tried in that launch. */
bool ws_points_are_loose(const struct ws_points *points, uint64_t launch);
void ws_points_tie(struct ws_debug_agent *agent, struct ws_focus focus);

#endif
