/* A warp: its call frames and its reconvergence stack. All of it is plain data, so a warp can stop after
 * any instruction.
 *
 * Each entry of the stack is a path: some lanes, at one instruction of one frame. A path whose lanes also
 * appear in entries above it is a parent. It waits for those children, at the point where they rejoin or
 * after the call that they make. Every other path is a leaf, and only leaves run. */
#ifndef WS_SIM_RUN_WARP_H
#define WS_SIM_RUN_WARP_H

#include "sim/async/state.h"
#include "sim/decode/kernel.h"
#include "sim/undefined/taint.h"

/* A local address is the depth of its frame, and an offset that leaves room for strays on either side. */
enum {
    WS_FRAME_SHIFT = 20,
    WS_FRAME_START = 1 << 18,
    WS_LARGEST_FRAME = 1 << 19,
    WS_DEEPEST_CALL = (1 << (32 - WS_FRAME_SHIFT)) - 1,
};

/* Local memory keeps the 32 lanes of each word side by side, as registers do. */
enum { WS_LOCAL_ROW = WS_WARP_SIZE * sizeof(uint32_t) };

static inline uint32_t ws_local_index(uint32_t offset, unsigned lane)
{
    return offset / 4 * WS_LOCAL_ROW + lane * 4 + offset % 4;
}

struct ws_frame {
    const struct ws_code *code;
    const struct ws_call_chain *context;
    struct ws_frame *caller;  /* Of a spare frame: the next spare. */
    const struct ws_op *call; /* In the caller. */
    uint32_t depth;
    uint32_t size;        /* A thread's local memory, in this frame. */
    uint32_t stack_bytes; /* Its variables, in this frame and its callers. */
    ws_lanes lanes;       /* Those that have not yet returned or exited. */
    uint8_t *registers, *local;

    /* Of a launch that tracks undefined values. */
    struct ws_shadow *shadow; /* Of `local`. */
    struct ws_taints taints;
};

/* Of one frame, for all lanes. */
static inline size_t ws_local_bytes(uint32_t frame_size)
{
    return ws_align_up(frame_size, sizeof(uint32_t)) * WS_WARP_SIZE;
}

enum ws_path_state {
    WS_PATH_READY,
    WS_PATH_SPINNING,   /* It has polled in vain, and rests until memory changes or the next turn. */
    WS_PATH_TIRED,      /* It has used up its fuel for this turn. */
    WS_PATH_GATHERING,  /* Its instruction waits for other lanes of the warp. */
    WS_PATH_AT_BARRIER, /* Its warp has arrived, and waits for other warps. */
};

struct ws_path {
    struct ws_frame *frame;
    uint32_t pc;
    uint32_t rejoin; /* Where its parent waits, or PTX_NO_INDEX if the path ends by returning. */
    ws_lanes lanes;
    enum ws_path_state state;
    const struct ws_op *waiting_op; /* At which it gathers, or waits for a barrier. */
    struct ws_place split;          /* The branch that last parted it from other lanes. */
};

enum { WS_POLL_SLOTS = 8, WS_LONGEST_SPIN = 256, WS_ADDRESS_SLOTS = 16 };

/* Digests of a warp's recent polls. */
struct ws_polls {
    uint32_t by_pc[WS_POLL_SLOTS];
    uint32_t landmark; /* One in WS_LONGEST_SPIN, for a loop that was unrolled into more polls than slots. */
    uint32_t count;
};

/* What a policy knows of a warp. */
struct ws_standing {
    uint64_t serial; /* Counts the warps that it has admitted, from 1. */
    uint64_t steps;
    uint64_t rank, priority;
    size_t position; /* In its queue, or 0. */
    bool is_restless;
};

struct ws_warp {
    struct ws_exec exec; /* First, so that a handler can find its warp. */
    struct ws_block *block;
    struct ws_task *task;
    bool stops_after_each; /* Instruction. */
    bool is_steered;       /* It runs in steps. */
    bool is_haltable;
    ws_lanes halted_lanes; /* Of the path that goes on first, or 0. */
    uint32_t index;
    ws_lanes live;
    ws_lanes launched;            /* Those that it began with. */
    struct ws_place exit_split;   /* Where the last lanes to exit before others parted from them. */
    WS_VEC(struct ws_path) paths; /* The bottom of the stack first. */
    struct ws_frame *root;        /* The kernel's frame. */

    /* Of the running path. */
    struct ws_path *path;
    struct ws_frame *frame;
    uint32_t rejoin;
    int64_t count_bias;         /* Added to a pc, it gives the instructions run since the path was entered. */
    const struct ws_op *detour; /* Where to go on one instruction at a time. */
    bool is_stepping;
    /* Its only path is new or waits at a barrier, and all of the above holds for it: where it will go on. */
    const struct ws_op *resumes_at;
    uint32_t last_addresses[WS_ADDRESS_SLOTS]; /* By pc, their low bits. Only for prefetching. */

    int32_t fuel;      /* Backward branches and calls that are left before it yields. */
    bool is_spinning;  /* It yields at the next of those, whatever the fuel. */
    bool has_polled;   /* Since it was last given fuel. */
    bool is_resting;   /* Some path is spinning or tired. */
    bool is_gathering; /* Some path may be gathering. */
    bool polls_host;   /* Its last poll was of memory that the host can write. */
    uint32_t tired_turns;
    uint64_t rest_signals; /* The device's signals when a path last began to spin. */
    struct ws_polls polls;
    struct ws_place polled_place; /* Of its last poll. */
    uint64_t polled_address;      /* Generic. */

    uint64_t instructions, slept_cycles;
    struct ws_warp_async async;

    /* Of a steered warp. */
    uint32_t step_pc; /* Where its step began, until that has run an instruction; then PTX_NO_INDEX. */
    bool is_at_switch_point;
    bool has_parted; /* In its last step. */
    struct ws_standing standing;
};

static inline struct ws_warp *ws_warp_of(struct ws_exec *exec)
{
    return (struct ws_warp *)exec;
}

static inline struct ws_place ws_place_of(const struct ws_warp *warp, const struct ws_op *op)
{
    return (struct ws_place){warp->frame->context, op->pc};
}

static inline struct ws_place ws_path_place(const struct ws_path *path)
{
    return (struct ws_place){path->frame->context, path->pc};
}

/* A register as any frame of the warp sees it. */
static inline void *ws_frame_register(const struct ws_warp *warp, const struct ws_frame *frame,
                                      ws_operand operand)
{
    return operand % WS_BANK_COUNT == WS_BANK_FRAME ? frame->registers + operand
                                                    : ws_register(&warp->exec, operand);
}

static inline uint32_t ws_frame_address(const struct ws_frame *frame)
{
    return (frame->depth << WS_FRAME_SHIFT) + WS_FRAME_START;
}

/* The lanes of the path that are in none of its children. For a leaf, that is all of them. */
ws_lanes ws_path_own_lanes(const struct ws_warp *warp, const struct ws_path *path);

static inline bool ws_path_is_leaf(const struct ws_warp *warp, const struct ws_path *path)
{
    return ws_path_own_lanes(warp, path) == path->lanes;
}

/* The topmost path that holds a live lane: where that lane is. */
struct ws_path *ws_path_of_lane(const struct ws_warp *warp, unsigned lane);

/* The operations below change the stack, so pointers to paths go stale. */

/* Lanes, and the instruction that they go to. */
struct ws_side {
    ws_lanes lanes;
    uint32_t pc;
};

/* Parts the lanes of the path that just ran, at the branch `split`. The first side runs first. */
void ws_diverge(struct ws_warp *warp, struct ws_place split, uint32_t rejoin, const struct ws_side *sides,
                unsigned count);

/* Moves some of a leaf's lanes into a path of their own, which it returns. */
struct ws_path *ws_split_off(struct ws_warp *warp, struct ws_path *path, ws_lanes lanes);

/* Moves a leaf to the top. */
void ws_raise_path(struct ws_warp *warp, struct ws_path *path);

/* Takes lanes out of every path in `frame`, or with NULL out of all paths. */
void ws_remove_lanes(struct ws_warp *warp, const struct ws_frame *frame, ws_lanes lanes);

/* Lets the lanes that wait in the topmost parent go on without the rest. Returns false if there are none. */
bool ws_release_waiting_lanes(struct ws_warp *warp);

/* Unites leaves that are ready at the same instruction and have the same parent, and such parents too. */
void ws_merge_paths(struct ws_warp *warp);

#endif
