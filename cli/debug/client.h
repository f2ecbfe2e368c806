/* The debugger as a front end sees it: a program to start, move and question, its breakpoints, and the focus.
 * It prints nothing but what `warpsim run` would: findings and errors, on the terminal that it was given.
 *
 * Of several processes one is halted at a time, and the others stop at their next launch or heartbeat.
 * Replies, the halt and the standpoint are good until the program next moves. */
#ifndef WS_CLI_DEBUG_CLIENT_H
#define WS_CLI_DEBUG_CLIENT_H

#include "cli/debug/inferior.h"
#include "cli/debug/preview.h"

struct ws_point_record {
    struct ws_point point;
    const char *location; /* As the user gave it. */
    bool is_temporary;
    bool is_enabled_once;
    bool is_deleted; /* The record stays, so that each process hears of that. */
    uint64_t hits, ignores;
    uint64_t revision;

    /* Of a watchpoint that was set in this run: whose memory it watches. */
    bool is_tied;
    enum ptx_space space;
    struct ws_focus owner;
    struct ws_debugged_launch launch;
};

struct ws_client {
    const struct ws_options *options;
    struct ws_results *results;
    ws_words *arguments; /* Of the program's next run. NULL for a bare kernel. */
    struct ws_inferior inferior;
    struct ws_preview preview;
    struct ws_arena arena;

    WS_VEC(struct ws_point_record) points; /* Number N is at N - 1. */
    uint64_t revision;
    bool steps_by_schedule; /* Other warps run during a step. */
    bool passes_findings;   /* They are reported, and do not halt. */

    struct ws_message_store store;
    struct ws_reply halt; /* The last. With WS_HALT_EXITED, see the inferior's status. */
    size_t process;       /* That is halted, as the results number it. */
    struct ws_standpoint here;
};

/* Whether the program has been started, and has not ended. */
bool ws_client_is_running(const struct ws_client *client);
/* Whether there is a device to look at, and `here` means something. */
bool ws_client_has_device(const struct ws_client *client);
enum ws_status ws_client_require_device(const struct ws_client *client, struct ws_error *error);

/* These return at the next halt. Starting kills the last run, and forgets its results. */
enum ws_status ws_client_start(struct ws_client *client, struct ws_error *error);
/* `where` is for WS_MOVE_ADVANCE, or NULL. */
enum ws_status ws_client_move(struct ws_client *client, struct ws_move move, const struct ws_linespec *where,
                              struct ws_error *error);

void ws_client_kill(struct ws_client *client);

/* Any request that has a reply, in the current focus or in another. NULL on an error. One that needs only the
 * code may be asked at any time, and turns to the target's file if the process knows no such code. */
const struct ws_reply *ws_client_ask(struct ws_client *client, struct ws_request request,
                                     struct ws_error *error);
const struct ws_reply *ws_client_ask_at(struct ws_client *client, struct ws_focus focus,
                                        struct ws_request request, struct ws_error *error);

/* WS_ASK_STANDPOINT or WS_ASK_VISIT, with its own focus. The answer becomes `here`. */
enum ws_status ws_client_refocus(struct ws_client *client, struct ws_request request, struct ws_error *error);

/* The source file of a note as reports name it, or NULL. */
const char *ws_client_path(struct ws_client *client, const struct ws_code_note *code);

/* NULL if the key is of no finding, or of a suppressed one. */
struct ws_finding_record *ws_client_finding(const struct ws_client *client, uint64_t key);

/* Points. A pointer to a record is good until the next is added. */

/* Copies the point, and numbers and enables it. While there is a device, a watchpoint is tied in the focus at
 * once. NULL on an error. A breakpoint that has no code yet is none: WS_ASK_SPOTS tells. */
struct ws_point_record *ws_client_add_point(struct ws_client *client, struct ws_point point,
                                            struct ws_error *error);
/* NULL if there is none, or it was deleted. */
struct ws_point_record *ws_client_point(const struct ws_client *client, uint64_t number);
/* NULL takes the condition away. */
enum ws_status ws_client_set_condition(struct ws_client *client, struct ws_point_record *record,
                                       const char *condition, struct ws_error *error);
void ws_client_enable_point(struct ws_client *client, struct ws_point_record *record, bool is_enabled);
void ws_client_delete_point(struct ws_client *client, struct ws_point_record *record);

/* Counts a halt's hits, and leaves in its list the points that do stop the program. */
void ws_client_count_hits(struct ws_client *client, struct ws_reply *halt);

#endif
