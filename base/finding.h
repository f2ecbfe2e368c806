/* Bugs in the simulated program, as plain data, and the log that keeps one of each.
 *
 * Whoever finds a bug names it by a key, usually a hash of its kind and source lines. The first time, it
 * builds the finding in the log's arena and adds it; later it only raises the count. */
#ifndef WS_BASE_FINDING_H
#define WS_BASE_FINDING_H

#include "base/arena.h"
#include "base/map.h"
#include "base/picture.h"
#include "base/vec.h"

/* id, name */
#define WS_FINDING_KINDS(KIND)                     \
    KIND(RACE, "race")                             \
    KIND(BARRIER_DIVERGENCE, "barrier-divergence") \
    KIND(WARP_MASK, "warp-mask")                   \
    KIND(NOT_CONVERGED, "not-converged")           \
    KIND(DEADLOCK, "deadlock")                     \
    KIND(OUT_OF_BOUNDS, "out-of-bounds")           \
    KIND(MISALIGNED, "misaligned")                 \
    KIND(USE_AFTER_FREE, "use-after-free")         \
    KIND(UNINITIALIZED_READ, "uninitialized-read") \
    KIND(API_ERROR, "api-error")                   \
    KIND(ASSERTION, "assertion")                   \
    KIND(SCHEDULE_DEPENDENT, "schedule-dependent") \
    KIND(MISMATCH, "mismatch")

enum ws_kind {
#define KIND(id, name) WS_KIND_##id,
    WS_FINDING_KINDS(KIND)
#undef KIND
        WS_KIND_COUNT
};

/* A set of kinds. */
typedef uint32_t ws_kinds;
#define WS_KIND_BIT(kind) (UINT32_C(1) << (kind))
#define WS_ALL_KINDS (WS_KIND_BIT(WS_KIND_COUNT) - 1)

enum ws_severity { WS_SEVERITY_NOTE, WS_SEVERITY_WARNING, WS_SEVERITY_ERROR, WS_SEVERITY_COUNT };

extern const char *const ws_kind_names[WS_KIND_COUNT];
extern const char *const ws_severity_names[WS_SEVERITY_COUNT];

enum { WS_NO_LAUNCH = -1, WS_MAX_NOTES = 6 };

/* A call that the host made into the CUDA runtime. */
struct ws_host_call {
    const char *name;         /* A string that lives for ever, or NULL if there was no call. */
    uintptr_t return_address; /* In the program's process; 0 if unknown. */
};

/* As much of the call's address as is the same in every run, wherever its code is loaded. */
static inline uint64_t ws_call_site_key(struct ws_host_call call)
{
    enum { HOST_PAGE_BYTES = 4096 };
    return call.return_address % HOST_PAGE_BYTES;
}

struct ws_source_frame {
    const char *function; /* Demangled; NULL if unknown. */
    const char *file;     /* NULL without line information. */
    uint32_t line, column;
};

/* One place in a finding: a thread at an instruction, or a call by the host. */
struct ws_site {
    const char *what;                     /* "4-byte write", "allocated" */
    const struct ws_source_frame *frames; /* Innermost first, inlined calls included. */
    uint32_t frame_count;
    uint32_t user_frame; /* The innermost frame that is not in a toolkit header. */
    bool is_approximate; /* The compiler gave the code no line, so that frame is of the code before it. */

    const char *ptx_file; /* NULL for a host call. */
    uint32_t ptx_line;
    const char *ptx_text; /* The instruction. */
    int64_t launch;
    struct ws_dim3 block, thread;

    struct ws_host_call host_call;
};

static inline struct ws_picture ws_picture_with_room(struct ws_arena *arena, size_t steps)
{
    return (struct ws_picture){.steps = WS_ARENA_NEW(arena, struct ws_picture_step, steps),
                               .sites = WS_ARENA_NEW(arena, struct ws_site, steps)};
}

struct ws_finding {
    uint64_t key;
    enum ws_kind kind;
    enum ws_severity severity;
    const char *cause;   /* For a race, which sort; else NULL. */
    const char *message; /* One line. "(1)" and "(2)" name the sites. */
    const char *kernel;  /* Demangled; NULL outside a launch. */
    int64_t launch;      /* Where it was first seen, or WS_NO_LAUNCH. */
    uint64_t count;      /* How many times it happened. */
    struct ws_site *sites;
    uint32_t site_count;
    const char *notes[WS_MAX_NOTES];   /* Facts. Unused ones are NULL. */
    const char *help;                  /* Advice, or NULL. */
    uint64_t address;                  /* Of a race: a byte that both touch. It stays in its process. */
    struct ws_picture timeline, lanes; /* Only for an HTML report. */
    uint64_t published_count;          /* The log's own. */
};

struct ws_findings {
    /* Told of each finding as it is added or replaced, and again when a flush finds that its count grew.
     * May be NULL. */
    void (*publish)(void *listener, const struct ws_finding *finding);
    void *listener;

    struct ws_arena arena;
    WS_VEC(struct ws_finding *) all; /* In the order found. */
    struct ws_map by_key;
};

/* NULL if the key is new. */
struct ws_finding *ws_findings_find(const struct ws_findings *log, uint64_t key);

/* What `finding` points to must be constant or in the log's arena. It replaces one with the same key. */
struct ws_finding *ws_findings_add(struct ws_findings *log, const struct ws_finding *finding);

void ws_findings_flush(struct ws_findings *log);
void ws_findings_free(struct ws_findings *log);

/* Adds a note, unless the finding has no room for more. */
void ws_finding_note(struct ws_finding *finding, struct ws_arena *arena, const char *format, ...)
    WS_PRINTF(3, 4);

#endif
