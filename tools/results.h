/* All that one `warpsim run` has learnt from its processes: what the reports are made from. It holds no
 * process ids, times or host addresses, so equal runs give equal results. A zeroed struct is empty. */
#ifndef WS_TOOLS_RESULTS_H
#define WS_TOOLS_RESULTS_H

#include "tools/suppressions.h"
#include "tools/symbols.h"

struct ws_launch_record {
    struct ws_launch_note note;
    bool has_ended;
};

struct ws_process_record {
    const char *program;
    bool is_descendant; /* Not the process that the command started, so reports name it. */
    WS_VEC(struct ws_launch_record) launches;
    size_t running_launches;
    const struct ws_site *whereabouts; /* Of its warps, if it was interrupted. */
    uint32_t whereabouts_count;
};

/* Its sites have their host frames, and their paths are those to show. The count is over all processes. */
struct ws_finding_record {
    struct ws_finding finding;
    size_t process; /* The one that gave the details. */
    bool is_suppressed, is_shown;
    uint64_t shown_count;
};

/* Over all processes. */
struct ws_leak_record {
    struct ws_site site;
    size_t process; /* The first. */
    uint64_t allocations, bytes;
};

struct ws_results {
    struct ws_settings settings;
    struct ws_suppressions suppressions; /* Complete before the first finding is added. */

    WS_VEC(struct ws_process_record) processes; /* In the order in which they connected. */
    WS_VEC(struct ws_finding_record) findings;  /* In the order found. */
    struct ws_map findings_by_key;
    WS_VEC(struct ws_leak_record) leaks;   /* One for each line, or else function; the largest first. */
    struct ws_map met_lines;               /* Has the index of each converged line that was met. */
    WS_VEC(struct ws_module_note) modules; /* Each once. */
    WS_VEC(struct ws_error) errors;        /* Each once. */
    const char *partial_reason;            /* Why not everything was checked, or NULL. */

    struct ws_message_store store; /* For the messages that are added. */
    struct ws_sources sources;
    struct ws_symbols symbols;
};

/* Returns the process's index. */
size_t ws_results_add_process(struct ws_results *results, const char *program, bool is_descendant);
void ws_results_add_module(struct ws_results *results, const struct ws_module_note *module);
void ws_results_begin_launch(struct ws_results *results, size_t process, const struct ws_launch_note *launch);
void ws_results_end_launch(struct ws_results *results, size_t process, const struct ws_launch_note *launch);
void ws_results_add_finding(struct ws_results *results, size_t process, const struct ws_finding_note *note);
void ws_results_add_recurrence(struct ws_results *results, const struct ws_finding *recurrence);
void ws_results_add_whereabouts(struct ws_results *results, size_t process,
                                const struct ws_finding_note *note);
void ws_results_add_leak(struct ws_results *results, size_t process, const struct ws_leak_note *leak);
/* Makes the results partial. Returns false if the same error is already there. */
bool ws_results_add_error(struct ws_results *results, const struct ws_error *error);

/* The first reason stays. */
void ws_results_mark_partial(struct ws_results *results, const char *format, ...) WS_PRINTF(2, 3);

/* NULL unless that launch has begun and not ended. */
struct ws_launch_record *ws_running_launch(const struct ws_process_record *process, uint64_t number);

struct ws_totals {
    size_t checked_launches, unchecked_launches;
    size_t findings[WS_SEVERITY_COUNT]; /* Without those that are suppressed. */
    size_t suppressed;
};

struct ws_totals ws_results_totals(const struct ws_results *results);

void ws_results_free(struct ws_results *results);

#endif
