/* The inside of a device, shared by the files of this room. */
#ifndef WS_SIM_STATE_H
#define WS_SIM_STATE_H

#include "sim/events.h"
#include "sim/run/halt.h"
#include "sim/run/stall.h"
#include "sim/texture/objects.h"
#include "sim/undefined/origin.h"

/* How a turn went. Of several turns, the greatest outcome is the one that matters. */
enum ws_turn {
    WS_TURN_FINISHED,
    WS_TURN_WAITING,  /* For a barrier, or for other lanes. */
    WS_TURN_POLLING,  /* For memory to change. */
    WS_TURN_BUSY,     /* Its share is used up. */
    WS_TURN_ADVANCED, /* A block or a task began or ended. */
    WS_TURN_STOPPED,  /* By a fault, an error, the heartbeat or a halt. */
};

struct ws_mark {
    struct ws_device *device;
    struct ws_stream_clock clock;
    uint64_t nanoseconds;
    unsigned holders;
    uint64_t turn; /* Of a gate. */
    bool is_open;
};

/* A task in its stream's queue. */
struct ws_work {
    struct ws_task task;
    struct ws_work *next;
    void *owned;          /* A launch's parameters, or the copy of a pageable source. */
    struct ws_mark *mark; /* Of a mark or a gate. */
    uint32_t pattern;     /* Of a fill. */
    struct ws_grid *grid; /* Of a launch that has begun. */
    bool has_paused;      /* The listener has been asked. */
    bool is_scheduled, is_delayed;
};

struct ws_stream {
    struct ws_device *device;
    uint32_t index;
    bool is_blocking, is_destroyed, is_branch;
    struct ws_graph_place graph;  /* Of a branch's next task. */
    struct ws_stream_clock clock; /* What its next task comes after. */
    struct ws_work *first, *last;
    uint64_t queued, completed;
    uint64_t last_access; /* The sequence of its last task that touches memory. */
};

/* Which threads called malloc and free for an allocation. */
struct ws_heap_history {
    struct ws_actor allocated_by, freed_by;
};

struct ws_attached_observer {
    const struct ws_observer *hooks;
    void *self;
};

/* How far a round of the streams has come. */
struct ws_round {
    size_t stream;
    enum ws_turn outcome;
    uint64_t polling_since;
    bool is_halted;
    bool is_ending; /* It halted before the end of that stream's launch. */
};

struct ws_device {
    struct ws_device_options options;
    const struct ws_isa *isa;
    struct ws_findings *findings;
    struct ws_memory *memory;
    struct ws_attached_observer observers[WS_MAX_OBSERVERS];
    unsigned observer_count;

    WS_VEC(struct ws_program *) programs;
    uint64_t functions_loaded;
    WS_VEC(struct ws_texture_object) objects; /* By handle, less one. */

    WS_VEC(struct ws_stream *) streams; /* The legacy stream is first. */
    struct ws_stream_clock host_clock;  /* The tasks whose end the host has seen. */
    uint64_t launches, gates_met;
    uint64_t nanoseconds;
    uint32_t clock_factor;

    /* Counts strong writes that changed a value: what a polling thread could be waiting for. */
    uint64_t signals;
    /* Counts all else that kernels do to, or learn from, the world outside their blocks. */
    uint64_t effects;
    struct ws_stall_watch watch;
    struct ws_weak *weak; /* NULL until a launch has had weak memory. */
    uint64_t warp_instructions, next_heartbeat;
    uint64_t retries; /* Of instructions that were issued, but left to be issued again and counted then. */
    uint64_t scouted_blocks; /* Those that were committed from sim/parallel. */
    struct ws_origins origins;
    bool *met_lines; /* For each of the options' `converged_lines`. */

    struct ws_scheduler *scheduler; /* NULL if it was given no schedule. */
    struct ws_omitter *omitter;     /* NULL unless work may be left out. */
    uint32_t fingerprint;
    struct ws_stream *paused; /* Whose first task made the last run pause. */
    struct ws_round round;
    struct ws_halt halt;
    struct ws_debugger *debugger; /* NULL unless one is attached, or the schedule has moves made by hand. */

    enum ws_fault fault;
    struct ws_error error; /* Set when a kernel reaches something that cannot be simulated. */
    struct ws_device_output output;
    struct ws_device_limits limits;
    uint64_t heap_used;
    struct ws_map heap_histories; /* By allocation: its ws_heap_history. */
    struct ws_arena arena;
};

#define WS_NOTIFY(device, hook, ...)                                                  \
    for (unsigned observer = 0; observer < (device)->observer_count; observer++) {    \
        const struct ws_attached_observer *attached = &(device)->observers[observer]; \
        if (attached->hooks->hook)                                                    \
            attached->hooks->hook(attached->self, ##__VA_ARGS__);                     \
    }

/* NULL if no kernel made the allocation. */
static inline struct ws_heap_history *ws_heap_history(const struct ws_device *device,
                                                      const struct ws_allocation *allocation)
{
    const uint64_t *history = ws_map_find(&device->heap_histories, (uintptr_t)allocation);
    return history ? (struct ws_heap_history *)(uintptr_t)*history : NULL;
}

static inline struct ws_heap_history *ws_begin_heap_history(struct ws_device *device,
                                                            const struct ws_allocation *allocation)
{
    uint64_t *history = ws_map_at(&device->heap_histories, (uintptr_t)allocation);
    if (!*history)
        *history = (uintptr_t)WS_ARENA_NEW(&device->arena, struct ws_heap_history, 1);
    return ws_heap_history(device, allocation);
}

/* A value from an absent lane is followed like any other undefined value. */
static inline bool ws_tracks_undefined(const struct ws_device *device)
{
    return device->options.checks &
           (WS_KIND_BIT(WS_KIND_UNINITIALIZED_READ) | WS_KIND_BIT(WS_KIND_WARP_MASK));
}

/* Whether the decoder may fold instructions and reuse slots. */
static inline bool ws_may_optimise(const struct ws_device *device)
{
    return !device->options.single_step && !device->options.is_debugged;
}

/* Whether every task of the clock is complete. */
bool ws_clock_is_reached(const struct ws_device *device, const struct ws_stream_clock *clock);

/* Removes the stream's first task, as complete. */
void ws_stream_retire(struct ws_stream *stream);
void ws_stream_free(struct ws_stream *stream);

/* Event times are rough figures for an H100, and above all repeatable. */
enum { WS_TASK_NANOSECONDS = 2000, WS_BYTES_PER_NANOSECOND = 50 };

/* Performs and retires the stream's first task: a copy, a fill, an allocation or a free. */
void ws_perform_transfer(struct ws_stream *stream);

/* Runs the stream's first task, a launch, with no other work, and leaves it in the queue. */
enum ws_run_result ws_try_launch(struct ws_stream *stream, struct ws_error *error);

/* Like ws_device_run, but a halt gives WS_RUN_INTERRUPTED, and after a fault the work is left as it was. */
enum ws_run_result ws_run_until_halt(struct ws_device *device, struct ws_error *error);

/* Ends the launches that have begun, and retires every task. */
void ws_device_drop_work(struct ws_device *device);

#endif
