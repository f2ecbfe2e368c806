/* The frames of a thread, inlined calls included, and what the focus makes of them. */
#ifndef WS_TOOLS_DEBUG_FRAMES_H
#define WS_TOOLS_DEBUG_FRAMES_H

#include "tools/debug/code.h"

struct ws_debug_agent;
struct ws_exchange;

struct ws_thread_frame {
    struct ws_place place;
    uint32_t depth, level;
    const struct ptx_position *position; /* NULL without line information. */
};

/* Innermost first, without those that the focus hides. None if the thread has ended. */
struct ws_thread_frames {
    const struct ws_thread_frame *items;
    uint32_t count;
};

struct ws_thread_frames ws_frames_of(const struct ws_device *device, struct ws_focus focus,
                                     struct ws_arena *arena);

/* NULL if there is none. */
const struct ws_thread_frame *ws_focused_frame(struct ws_thread_frames frames, struct ws_focus focus);

/* The innermost frame that is no library's, or else 0. */
uint32_t ws_user_frame(const struct ws_device *device, struct ws_focus focus);

/* Moves the focus to one of the lanes, unless it is on one. With none, to those that the warp runs next. */
void ws_focus_on_lanes(const struct ws_device *device, struct ws_focus *focus, ws_lanes lanes);

/* Makes that level of the thread's innermost call its frame 0. */
void ws_focus_on_level(const struct ws_device *device, struct ws_focus *focus, uint32_t level);

struct ws_value_scope ws_scope_at(const struct ws_debug_agent *agent, struct ws_focus focus);

/* Fills in the reply's standpoint. */
void ws_note_standpoint(struct ws_exchange *exchange, struct ws_focus focus);

#endif
