/* What `capture --on gpu` knows of a program that runs on its real runtime and driver.
 *
 * CUPTI reports calls of the driver, the runtime's included. Until a launch is selected, the observer only
 * takes notes. Any thread may call, so hooks run under the lock. */
#ifndef WS_CUDA_CUPTI_OBSERVER_H
#define WS_CUDA_CUPTI_OBSERVER_H

#include <pthread.h>

#include "cuda/cupti/vendor.h"
#include "tools/capsule/capsule.h"
#include "tools/uplink.h"

struct ws_seen_memory {
    uint64_t address, size;
    enum ws_memory_kind kind;
    bool is_mapping; /* By cuMemMap, so that it is one with its neighbours. */
    void *context;
    struct ws_host_call allocated_by, freed_by;
};

/* The image of an array is filled in only for a capsule. */
struct ws_seen_texture {
    struct ws_capsule_texture texture;
    /* The driver's handles: its array, and the mipmapped array that this is a level of. */
    uint64_t array, owner;
    bool has_view;
    void *context;
};

struct ws_observer_state {
    pthread_mutex_t lock;
    struct ws_vendor vendor;
    struct ws_uplink uplink;
    struct ws_map hooks; /* By the driver's callback id. */

    WS_VEC(struct ws_seen_memory) memory; /* By address. Freed ones stay until their place is taken. */
    WS_VEC(struct ws_seen_texture) textures;
    struct ws_map level_owners; /* By the handle of an array. */
    struct ws_map codes;        /* By the handle of a module, a library or a link. */
    struct ws_map linked;       /* By a hash of the cubin that a link gave. */
    struct ws_map verdicts;     /* By a hash of a kernel's name: whether `--kernel` selects it. */
    struct ws_map system_code;  /* By return address: whether it is in NVIDIA's libraries or ours. */
    struct ws_map said;         /* By a hash of a remark. */

    uint64_t launches;
    bool has_graphs;
    unsigned refusals; /* Of kernels that cannot be captured. */
};

/* One call of the driver. */
struct ws_seen_call {
    struct ws_observer_state *state;
    const struct cupti_call *call;
    const char *name; /* That of the runtime's call, if the driver's is made inside one. */
    int variant;      /* From the hook's row. */
};

struct ws_hook {
    const char *name;                               /* Without "_ptsz". */
    void (*after)(const struct ws_seen_call *call); /* If it succeeded. */
    int variant;
    void (*before)(const struct ws_seen_call *call);
    void (*after_failure)(const struct ws_seen_call *call);
};

/* Each ends with a row that has no name. */
extern const struct ws_hook ws_memory_hooks[], ws_texture_hooks[], ws_code_hooks[], ws_launch_hooks[];

/* Records the stack of the call in progress, from the program's own code outwards. */
struct ws_host_call ws_seen_call_site(const struct ws_seen_call *call);

/* Where an address lies among the files that are loaded. */
struct ws_loaded_place {
    uintptr_t address;
    const char *file; /* Without its folder. Empty for the executable, and NULL if it is in none. */
    bool is_writable;
};

struct ws_loaded_place ws_loaded_place(uintptr_t address);

/* A line for the user. Returns false if it has been said before. */
bool ws_observer_remark(struct ws_observer_state *state, const char *format, ...) WS_PRINTF(2, 3);

/* A context takes its memory and its textures with it. */
void ws_forget_context(const struct ws_seen_call *call, const void *context);

/* The PTX of a library, or of a module if `library` is NULL. It lives until that is unloaded. Returns NULL on
 * an error. */
const struct ptx_module *ws_seen_module(struct ws_observer_state *state, void *library, void *module,
                                        struct ws_error *error);

#endif
