/* The inside of a debugger, shared by the files of this folder.
 *
 * Time counts warp instructions, and a moment is the device's state as it arrives at the instruction with
 * that number. Everything is built on one motion, a drive forwards along a course. To go back is to restore
 * a snapshot and drive to the moment wanted, with the checkers deaf until the frontier, which is the furthest
 * that they have seen. */
#ifndef WS_SIM_DEBUG_DEBUGGER_H
#define WS_SIM_DEBUG_DEBUGGER_H

#include "sim/debug/lookup.h"
#include "sim/debug/player.h"
#include "sim/debug/snapshot.h"
#include "sim/debug/undo.h"
#include "sim/debug/writes.h"

#define WS_NEVER UINT64_MAX

struct ws_course {
    uint64_t deadline;
    const struct ws_motion *motion; /* With none, only watches are offered, and the launch does not end. */
    const struct ws_watch *watches;
    size_t watch_count;
    /* Which accesses the watches are to look at. NULL for all. */
    bool (*looks_at)(void *context, struct ws_warp_id warp, struct ws_place place);
    /* Is offered each stop on the way, and returns whether the drive ends there. */
    bool (*accepts)(void *context, struct ws_stop *stop);
    void *context;
};

struct ws_drive {
    struct ws_course course;
    bool watches_reads, watches_writes;
    bool is_done;
    struct ws_stop stop;
    uint64_t first_instructions; /* Of the motion's warp as it began, or WS_NEVER. */
    bool is_at_instruction;      /* It then had one to issue, at which it does not stop. */
    bool has_issued;             /* That warp has, if only an instruction that must be tried again. */
    bool may_have_exited;        /* That warp has run since this was last looked into. */
    bool is_unstuck;             /* That was tried, and no instruction has run since. */
};

/* An access that has been announced. Its lanes' bytes are read again once it has happened. */
struct ws_pending_hit {
    struct ws_watch_hit hit;
    struct ws_region region;
    const struct ws_frame *frame; /* Of a register, instead. */
    uint32_t reg;
    ws_lanes compared;   /* Those that are yet to be read again. */
    bool counts_changes; /* A lane whose value changes has hit it too. */
};

typedef WS_VEC(struct ws_pending_hit) ws_pending_hits;

/* Something that the user did to the run. A move is a choice of one of the kinds made by hand. */
struct ws_deed_done {
    struct ws_choice move;
    struct ws_location location; /* Of an edit, which has no move but its time. */
    uint8_t *bytes;              /* Owned. NULL unless it is an edit. */
    size_t stride;
};

struct ws_checkpoint {
    uint64_t time;
    struct ws_snapshot snapshot;
    size_t next_deed;
    struct ws_undo_log undo; /* Of what came after it, up to the next. */
};

/* When a finding arose. */
struct ws_incident {
    uint64_t time;
    const struct ws_finding *finding;
};

struct ws_frontier {
    uint64_t time;
    bool has_fault;
    bool is_abandoned; /* The checkers were told that the launches ended, so they must see them anew. */
    WS_VEC(struct ws_observed_block) blocks;
    const struct ws_observer *hooks[WS_MAX_OBSERVERS]; /* Of the checkers, and NULL for other observers. */
    struct ws_observer deaf_hooks[WS_MAX_OBSERVERS];
};

struct ws_debugger {
    struct ws_device *device;
    struct ws_debug_listener listener; /* Zeroed if it only plays a token's moves. */
    WS_VEC(struct ws_watch) watches;
    struct ws_map stopped_at; /* By warp: its count of instructions at its last stop, plus one. */
    ws_pending_hits hits;
    struct ws_watch_hit last_hit;
    bool is_marked; /* The listener has been asked about the running launches' code. */
    struct ws_error error;

    struct ws_drive *drive; /* NULL while it stands still. */
    uint64_t ended_instructions;
    uint64_t hand_time; /* When the instruction that runs out of turn began, or WS_NEVER. */
    bool has_told_end;  /* The stop at the end that it stands at has been offered. */
    bool lets_launch_end;
    bool owes_result, is_with_host;
    enum ws_run_result result;
    size_t output_length; /* As the host got it. */

    WS_VEC(struct ws_deed_done) deeds; /* In order. */
    size_t next_deed;
    WS_VEC(struct ws_incident) incidents;
    size_t next_incident;

    WS_VEC(struct ws_checkpoint) checkpoints; /* The history. */
    uint64_t next_checkpoint;
    uint64_t checkpoint_period; /* In instructions, or 0 for the usual. */
    struct ws_saved_pages saved_pages;
    struct ws_page_pool pages;
    struct ws_write_log writes;
    uint64_t writes_before_history;
    bool is_in_past, is_rewinding;
    struct ws_frontier frontier;
    uint64_t retraces_until; /* While the checkers see the history again, else 0. */

    /* The log's own listener. It hears of no count while the run is gone over again. */
    void (*publish)(void *listener, const struct ws_finding *finding);
    void *publisher;
    size_t published_findings, noted_findings;
    WS_VEC(struct ws_kept_count) kept_counts;
    bool is_muted;
};

/* debugger.c */

/* Makes one that has no listener, if the device has none. */
struct ws_debugger *ws_debugger_of(struct ws_device *device);

/* Between these two, findings that happen again are not counted again. */
void ws_mute_findings(struct ws_debugger *debugger);
void ws_unmute_findings(struct ws_debugger *debugger);

/* drive.c */

uint64_t ws_instructions_run(const struct ws_debugger *debugger);
/* An end of any sort comes one after that. */
uint64_t ws_now(const struct ws_debugger *debugger);
struct ws_stop ws_drive(struct ws_debugger *debugger, const struct ws_course *course);
bool ws_drive_before_instruction(void *self, struct ws_warp *warp);
bool ws_drive_before_end(void *self, const struct ws_grid *grid);

/* stops.c. Each returns whether the drive is done. */

bool ws_finish(struct ws_debugger *debugger, struct ws_stop stop);
bool ws_offer(struct ws_debugger *debugger, struct ws_stop stop);
/* What the last instruction caused, and whatever else has come up: watches, findings, an interrupt, the
 * deadline, the exit of the motion's warp. */
bool ws_offer_events(struct ws_debugger *debugger);
/* A breakpoint at the instruction that the path is about to issue, or the end of the motion. */
bool ws_offer_instruction(struct ws_debugger *debugger, const struct ws_warp *warp,
                          const struct ws_path *path);
/* Going on from this stop does not meet a breakpoint at the same instruction. */
void ws_note_stop(struct ws_debugger *debugger, const struct ws_stop *stop);
struct ws_stop ws_stop_at(enum ws_stop_reason reason, const struct ws_warp *warp, ws_lanes lanes);
/* With the warp that moves next. */
struct ws_stop ws_stop_here(struct ws_debugger *debugger, enum ws_stop_reason reason);
/* False if no thread of a running launch is at the site. */
bool ws_thread_of_site(const struct ws_device *device, const struct ws_site *site,
                       struct ws_viewpoint *thread);

static inline bool ws_follows(const struct ws_motion *motion, const struct ws_warp *warp)
{
    return motion && motion->follows_warp && ws_same_warp(motion->warp, ws_id_of(warp));
}

/* watch.c */

void ws_watch_access(struct ws_debugger *debugger, const struct ws_block *block,
                     const struct ws_async_access *event);
/* Registers, local memory and parameters give no events, so their warp is followed, and each of its
 * instructions is looked at before it runs. This returns whether any watch follows the warp. */
bool ws_watch_instruction(struct ws_debugger *debugger, const struct ws_warp *warp,
                          const struct ws_path *path);
bool ws_watches_follow_a_warp(const struct ws_course *course);
/* The access has happened. A hit that then has no lanes is none. */
void ws_complete_hit(struct ws_pending_hit *pending);

/* While a hit is offered: the moment before its access. */
static inline uint64_t ws_time_of_hit(const struct ws_debugger *debugger)
{
    return ws_instructions_run(debugger) - 1;
}

/* deeds.c */

/* When the next deed begins, or WS_NEVER. It may have begun. */
uint64_t ws_next_deed_time(struct ws_debugger *debugger);
/* The deed that is due now, or NULL. */
const struct ws_deed_done *ws_due_deed(struct ws_debugger *debugger);
/* Of a run by hand, one instruction. */
void ws_redo_deed(struct ws_debugger *debugger, const struct ws_deed_done *deed);
/* Drops what lies ahead, makes the move, and keeps it. Returns false if it cannot be made. */
bool ws_move_by_hand(struct ws_debugger *debugger, enum ws_choice_kind kind, struct ws_warp_id warp,
                     uint32_t lane);
/* Of one that has just been done, and with nothing ahead. */
void ws_keep_deed(struct ws_debugger *debugger, const struct ws_deed_done *deed);
/* Drops the deeds from `next` on, but for the part of a run by hand that lies before the time. */
void ws_cut_deeds(struct ws_debugger *debugger, size_t next, uint64_t time);

/* The value of WS_CHOICE_HAND_RUN is a count of instructions times this, plus a lane. */
enum { WS_HAND_LANES = 2 * WS_WARP_SIZE };

static inline struct ws_warp_id ws_warp_of_move(const struct ws_choice *move)
{
    return (struct ws_warp_id){move->launch, move->block, move->warp};
}

static inline uint64_t ws_length_of(const struct ws_deed_done *deed)
{
    return deed->move.kind == WS_CHOICE_HAND_RUN ? deed->move.value / WS_HAND_LANES : 0;
}

/* hand.c */

/* Of a run, one instruction. Returns false if there is no such warp or block. */
bool ws_perform_move(struct ws_debugger *debugger, const struct ws_choice *move);

/* edit.c */

void ws_perform_edit(struct ws_debugger *debugger, const struct ws_deed_done *edit);

/* history.c */

void ws_take_checkpoint(struct ws_debugger *debugger);
/* The history begins anew at the next instruction. Not for a device in the past. */
void ws_forget_history(struct ws_debugger *debugger);
/* Restores the last checkpoint at or before the time, or else the first. Returns its time. */
uint64_t ws_restore_checkpoint(struct ws_debugger *debugger, uint64_t time);

/* The log that takes writes back, or NULL if there is no history. */
static inline struct ws_undo_log *ws_undo_log_of(struct ws_debugger *debugger)
{
    bool logs = debugger->checkpoints.count && !debugger->is_rewinding;
    return logs ? &WS_VEC_LAST(&debugger->checkpoints)->undo : NULL;
}

/* frontier.c */

void ws_leave_frontier(struct ws_debugger *debugger);
void ws_reach_frontier(struct ws_debugger *debugger);
/* Makes the present the frontier. From the past, that means that the checkers see the history again. */
void ws_drop_future(struct ws_debugger *debugger);

/* motion.c */

struct ws_stop ws_seek(struct ws_debugger *debugger, uint64_t time);

/* A moment, with the stops that were still to come there. */
struct ws_bookmark {
    uint64_t time;
    struct ws_map stopped_at;
    ws_pending_hits hits;
    size_t next_incident;
    bool has_told_end;
};

struct ws_bookmark ws_leave_bookmark(struct ws_debugger *debugger);
void ws_return_to_bookmark(struct ws_debugger *debugger, const struct ws_bookmark *bookmark);

/* Drives the course over the history before now, a stretch at a time from the latest, until `is_satisfied`
 * says so after one. The device is then somewhere in the past. Returns false if it was interrupted. */
bool ws_search_history(struct ws_debugger *debugger, struct ws_course course,
                       bool (*is_satisfied)(void *context));

#endif
