/* All that one `warpsim run` has learnt from its processes: what the reports are made from. It holds no
 * process ids, times or host addresses, so equal runs give equal results. A zeroed struct is empty. */
#ifndef WS_TOOLS_RESULTS_H
#define WS_TOOLS_RESULTS_H

#include "tools/capsule/shelf.h"
#include "tools/fuzz/campaign.h"
#include "tools/fuzz/evidence.h"
#include "tools/suppressions.h"
#include "tools/symbols.h"
#include "tools/trace/log.h"

struct ws_launch_result {
    struct ws_launch_note note;
    bool has_ended;
};

struct ws_process_record {
    const char *program;
    bool is_descendant; /* Not the process that the command started, so reports name it. */
    WS_VEC(struct ws_launch_result) launches;
    size_t running_launches;
    size_t forgotten_launches[2]; /* By whether they were unchecked. */
    struct ws_map listed_kernels;
    const struct ws_site *whereabouts; /* Of its warps, if it was interrupted. */
    uint32_t whereabouts_count;
    const char *token; /* With its fingerprint, or NULL. */
};

/* Its sites have their host frames, and their paths are those to show. The count is over all processes. */
struct ws_finding_record {
    struct ws_finding finding;
    size_t process; /* The one that gave the details. */
    bool is_suppressed, is_shown;
    uint64_t shown_count;
    /* The token and the command that repeat it, and lines on what the schedule did. Each may be NULL. */
    const char *schedule, *replay, *story;
    struct ws_fuzz_sighting sighting;
};

/* Over all processes. */
struct ws_leak_record {
    struct ws_site site;
    size_t process; /* The first. */
    uint64_t allocations, bytes;
};

struct ws_remark {
    enum ws_severity severity;
    const char *message;
    const char *help; /* May be NULL. */
};

struct ws_results {
    struct ws_settings settings;
    bool will_be_fuzzed;
    bool forgets_repeats; /* Of a kernel's launches that have ended, only the first is listed. */
    struct ws_suppressions suppressions; /* Complete before the first finding is added. */

    WS_VEC(struct ws_process_record) processes; /* In the order in which they connected. */
    WS_VEC(struct ws_finding_record) findings;  /* In the order found. */
    struct ws_map findings_by_key;
    WS_VEC(struct ws_leak_record) leaks;   /* One for each line, or else function; the largest first. */
    struct ws_map met_lines;               /* Has the index of each converged line that was met. */
    WS_VEC(struct ws_module_note) modules; /* Each once. */
    WS_VEC(struct ws_error) errors;        /* Each once. */
    WS_VEC(struct ws_omission) omissions;  /* One for each cause and name. */
    const char *partial_reason;            /* Why not everything was checked, or NULL. */

    WS_VEC(struct ws_divergence) divergences; /* Only for an HTML report. */
    struct ws_map divergences_by_key;

    WS_VEC(struct ws_remark) remarks; /* Beside those that follow from the rest. */
    struct ws_evidence evidence;
    struct ws_campaign campaign;
    struct ws_shelf shelf;
    const char *before_token, *after_token; /* The command that repeats a schedule. NULL to offer none. */

    struct ws_message_store store; /* For the messages that are added. */
    struct ws_source_files sources;
    struct ws_symbols symbols;
    struct ws_trace_log trace;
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
void ws_results_add_divergence(struct ws_results *results, const struct ws_divergence *news);
/* Makes the results partial. Returns false if the same error is already there. */
bool ws_results_add_error(struct ws_results *results, const struct ws_error *error);

/* Returns false for a note that makes no sense. */
bool ws_results_add_evidence(struct ws_results *results, size_t process, const struct ws_evidence_note *note);
/* A finding of another run of the campaign, which lies in the results' store. Of two with one key, the graver
 * stays, or else the one that was seen first. */
void ws_results_add_sighting(struct ws_results *results, const struct ws_finding_record *record);
/* Those of the plain run first, then the others by the schedule that first gave them. */
void ws_results_sort_findings(struct ws_results *results);
/* NULL if there is no token, or no command is offered. */
const char *ws_results_replay(struct ws_results *results, const char *token);

/* Each message once. Its text is constant, or in the store. */
void ws_results_add_remark(struct ws_results *results, struct ws_remark remark);
/* Remarks that a call of this name ran outside the simulator. */
void ws_results_add_routine(struct ws_results *results, const char *name);
bool ws_results_have_remark(const struct ws_results *results, const char *message);

/* The first reason stays. */
void ws_results_mark_partial(struct ws_results *results, const char *format, ...) WS_PRINTF(2, 3);

/* NULL unless that launch has begun and not ended. */
struct ws_launch_result *ws_running_launch(const struct ws_process_record *process, uint64_t number);

struct ws_totals {
    size_t checked_launches, unchecked_launches;
    size_t findings[WS_SEVERITY_COUNT]; /* Without those that are suppressed. */
    size_t suppressed;
};

struct ws_totals ws_results_totals(const struct ws_results *results);

/* Before the program is run again. */
void ws_results_forget_run(struct ws_results *results);
void ws_results_free(struct ws_results *results);

#endif
