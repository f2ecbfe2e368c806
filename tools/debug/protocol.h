/* What a front end asks of a debugged process, and what it answers: plain data, and no prose but errors.
 *
 * The process speaks first, with a halt. It then answers each request with a reply, until one lets it go on.
 * It keeps no focus: each request brings its own. Lists in a decoded message cannot grow. */
#ifndef WS_TOOLS_DEBUG_PROTOCOL_H
#define WS_TOOLS_DEBUG_PROTOCOL_H

#include "tools/debug/value/values.h"
#include "tools/message.h"

/* A place in the code, as the user names it. */
struct ws_linespec {
    enum ws_linespec_kind {
        WS_AT_LINE,        /* Without a file, in any that is not a library's. */
        WS_AT_PTX_LINE,    /* Without a file, in any module. */
        WS_AT_FUNCTION,    /* Every instance of a template, and every inlined copy. */
        WS_AT_INSTRUCTION, /* Number `line` of the function, from 0. */
        WS_AT_ANY_KERNEL,
    } kind;
    const char *file, *function;
    uint32_t line;
};

/* One instruction, seen from one of the functions that are inlined there. */
struct ws_code_note {
    const char *function; /* Demangled. NULL if the note is empty. */
    const char *file;     /* As the PTX names it. NULL without line information. */
    uint32_t line, column;
    const char *ptx_file, *ptx_text;
    uint32_t ptx_line, pc;
    bool is_inlined, is_library, is_approximate;
    const char *arguments; /* Of a frame: "n=4, p=0x10", or NULL. */
};

typedef WS_VEC(struct ws_code_note) ws_code_notes;

struct ws_focus {
    struct ws_warp_id warp;
    uint32_t lane;
    bool is_pinned;  /* Steps follow this lane, and not whichever lanes the warp runs next. */
    uint32_t hidden; /* Inlined calls that begin here, and that the user has not yet stepped into. */
    uint32_t frame;  /* From the innermost that is not hidden. */
};

struct ws_debugged_launch {
    uint64_t number;
    const char *kernel;
    struct ws_dim3 grid, block;
};

struct ws_warp_note {
    struct ws_warp_id id;
    uint32_t sm;
    ws_lanes launched, live, active;
    uint64_t instructions;
    enum ws_activity activity;
    uint32_t barrier;         /* That it waits or gathers for, or PTX_NO_INDEX. */
    uint32_t awaited_warps;   /* Those that have yet to arrive there. */
    const char *awaited;      /* As for a path. */
    struct ws_code_note code; /* Of the active lanes, in the user's code. */
};

struct ws_path_note {
    ws_lanes lanes, own_lanes;
    uint32_t depth;
    enum ws_activity activity;
    uint32_t barrier;
    const char *awaited; /* What it polls for, such as "`flag` to change", or NULL. */
    struct ws_code_note code, rejoin, split;
};

struct ws_barrier_note {
    uint32_t number, threads;           /* 0 threads is the whole block. */
    uint32_t arrived, waiting, missing; /* Bit N is warp N. */
    struct ws_code_note code;
};

/* A name is NULL if the operation has no such part. */
struct ws_flight_note {
    struct ws_warp_id warp;
    ws_lanes lanes;
    uint32_t bytes;
    int groups_after;
    const char *to, *from, *mbarrier;
    struct ws_code_note code;
};

struct ws_mbarrier_note {
    struct ws_mbarrier_view state; /* But for its place, which is in `code`. */
    const char *name;
    struct ws_code_note code;
};

/* The focus, and what it looks at. */
struct ws_standpoint {
    struct ws_focus focus;
    struct ws_debugged_launch launch;
    struct ws_warp_note warp;
    struct ws_path_note path; /* That holds the lane. */
    ws_code_notes frames;     /* Innermost first. None if the thread has ended. */
};

enum ws_point_kind {
    WS_BREAKPOINT,
    WS_WATCHPOINT, /* A write that changes the value. */
    WS_READ_WATCHPOINT,
    WS_ACCESS_WATCHPOINT,
    WS_CATCHPOINT, /* The end of each launch. */
};

struct ws_point {
    uint32_t number;
    enum ws_point_kind kind;
    bool is_enabled;
    struct ws_linespec where; /* Of a breakpoint. */
    const char *expression;   /* Of a watchpoint. */
    bool in_every_block;      /* Of one on shared memory. */
    const char *condition;    /* May be NULL. */
};

struct ws_point ws_point_copy(struct ws_point point, struct ws_arena *arena);

enum ws_move_kind {
    WS_MOVE_CONTINUE,
    WS_MOVE_STEPI,
    WS_MOVE_NEXTI,
    WS_MOVE_STEP,
    WS_MOVE_NEXT,
    WS_MOVE_FINISH,
    WS_MOVE_UNTIL,   /* To a line of this frame that lies further on, and so past a loop. */
    WS_MOVE_ADVANCE, /* To the request's `where`, or out of this frame. */
};

struct ws_move {
    enum ws_move_kind kind;
    bool is_backward;
    uint64_t instructions; /* Of WS_MOVE_STEPI. 0 is 1. */
};

/* With the members of the request that each reads, and those of the reply that it fills. */
enum ws_request_kind {
    /* These end the halt, and the next halt is their answer. */
    WS_ASK_PROCEED,   /* With the move that was under way. */
    WS_ASK_INTERRUPT, /* The same, but halt as soon as there is a warp to show. */
    WS_ASK_MOVE,      /* move, focus, where */

    /* These need only the code. */
    WS_ASK_SPOTS,       /* where: code */
    WS_ASK_DISASSEMBLY, /* where, or else focus if `has_focus`: code */
    WS_ASK_CODE_NAMES,  /* values, with the names of functions and files; a path is in `text` */

    WS_ASK_SET_POINT,  /* point, and focus if `has_focus`: of a watchpoint, space and block */
    WS_ASK_STANDPOINT, /* focus: standpoint. A block that has not started is started. */
    WS_ASK_VISIT,      /* finding, site: standpoint. Goes back to just before that access. */
    WS_ASK_WARPS,      /* launches, warps */
    WS_ASK_PATHS,      /* focus: paths */
    WS_ASK_BARRIERS,   /* focus: barriers, members */
    WS_ASK_FLIGHTS,    /* focus: flights */
    WS_ASK_MBARRIERS,  /* focus: mbarriers */
    WS_ASK_TIMELINE,   /* timeline */
    WS_ASK_SEEK,       /* first, as a time, and focus: standpoint */
    WS_ASK_TOKEN,      /* text, has_edits */

    /* These read the focus, and an expression in `text`. */
    WS_ASK_VALUE,       /* format, remembers: one of values. The expression may assign. */
    WS_ASK_CHILDREN,    /* first, count: values */
    WS_ASK_VARIABLES,   /* sort, and no text: values, has_locals */
    WS_ASK_TYPE,        /* expands: text */
    WS_ASK_COMPLETIONS, /* values, with only their names */
    WS_ASK_MEMORY,      /* format: text. With no expression it goes on from the last time. */
    WS_ASK_WHO,         /* one of values, accesses, has_writer, has_forgotten */
    WS_ASK_CACHES,      /* one of values, copies */
    WS_REQUEST_KINDS
};

struct ws_request {
    enum ws_request_kind kind;
    struct ws_focus focus;
    bool has_focus;
    bool finds_frame; /* Of WS_ASK_STANDPOINT: choose the innermost frame in the user's code. */
    bool finds_lane;  /* And a lane that is active. */
    struct ws_move move;
    bool by_schedule; /* Other warps run during the step. */
    struct ws_linespec where;
    struct ws_point point;
    const char *text;
    struct ws_print_format format;
    bool remembers, expands;
    bool in_one_lane; /* Evaluate for the focused lane alone. */
    enum ws_name_sort sort;
    uint64_t first, count;
    uint64_t finding; /* Its key. */
    uint32_t site;
};

struct ws_value_note {
    const char *name, *type, *text;
    const char *expression; /* That gives it, or NULL. */
    uint64_t children;
    uint32_t history; /* It is `$N`, or 0. */
};

/* What one lane did to a watched location. */
struct ws_touch_note {
    uint32_t lane;
    const char *name; /* Of the part that it touched. */
    const char *before, *after;
};

/* An access by a thread, or else by the host's `call`. */
struct ws_access_note {
    enum ws_access_kind kind;
    const char *call, *kernel;
    uint64_t launch, threads;
    struct ws_dim3 block, thread;
    struct ws_code_note code;
};

struct ws_copy_note {
    uint32_t sm, missable, store_sm;
    bool is_buffered;
    const char *oldest;
    struct ws_code_note store;
};

enum ws_halt_reason {
    WS_HALT_NONE,     /* A reply, or a move that was refused. */
    WS_HALT_CHECK_IN, /* Only to hear of new breakpoints and of Ctrl-C. Nothing can be looked at. */
    WS_HALT_STEPPED,  /* After `finish`, values has the result if there is one. */
    WS_HALT_POINT,    /* points, and of a watchpoint, accesses and touches */
    WS_HALT_FINDING,
    WS_HALT_FAILURE, /* warpsim cannot go on. */
    WS_HALT_INTERRUPTED,
    WS_HALT_BLOCKED, /* The stepped warp waits for others. The next step lets them run. */
    WS_HALT_WARP_ENDED,
    WS_HALT_LAUNCH_ENDED,
    WS_HALT_NO_HISTORY,
    /* Only the client gives these. */
    WS_HALT_IN_HOST, /* Interrupted while no kernel ran. */
    WS_HALT_EXITED,
};

struct ws_reply {
    enum ws_halt_reason halt;
    struct ws_error *error; /* NULL if all went well. In a halt: why a condition or the device failed. */
    WS_VEC(uint32_t) points;
    uint64_t finding;
    struct ws_standpoint standpoint;

    const char *text;
    enum ptx_space space;
    uint64_t block; /* Whose shared memory it is. */
    struct ws_timeline timeline;
    bool has_edits, has_locals;
    bool has_writer, has_forgotten,
        misses_unchecked; /* If there is a writer, it is the first of the accesses. */
    ws_code_notes code;
    WS_VEC(struct ws_debugged_launch) launches;
    WS_VEC(struct ws_warp_note) warps;
    WS_VEC(struct ws_path_note) paths;
    WS_VEC(struct ws_barrier_note) barriers;
    WS_VEC(struct ws_member_view) members;
    WS_VEC(struct ws_flight_note) flights;
    WS_VEC(struct ws_mbarrier_note) mbarriers;
    WS_VEC(struct ws_value_note) values;
    WS_VEC(struct ws_touch_note) touches;
    WS_VEC(struct ws_access_note) accesses;
    WS_VEC(struct ws_copy_note) copies;
};

/* Gives a list of a reply its items, in an arena. */
#define WS_LIST_NEW(arena, list, wanted) \
    ((list)->count = (wanted), (list)->items = ws_arena_alloc(arena, (list)->count * sizeof *(list)->items))

void ws_request_encode(struct ws_request request, struct ws_text *out);
void ws_reply_encode(struct ws_reply reply, struct ws_text *out);

/* These return false for bytes that are garbled. */
bool ws_request_decode(struct ws_debug_note bytes, struct ws_message_store *store,
                       struct ws_request *request);
bool ws_reply_decode(struct ws_debug_note bytes, struct ws_message_store *store, struct ws_reply *reply);

#endif
