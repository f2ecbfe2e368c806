/* Places in a running program, and how they read in a finding. */
#ifndef WS_SIM_PLACE_H
#define WS_SIM_PLACE_H

#include "base/finding.h"
#include "frontend/module.h"

/* A function with the chain of calls that led to it. It lives as long as the device. A recursive call
 * reuses the context of the outer call, so there are few. */
struct ws_call_chain {
    const struct ptx_module *module;
    const struct ptx_function *function;
    const struct ws_call_chain *caller; /* NULL for the kernel. */
    uint32_t call_pc;                   /* In the caller. */
};

struct ws_place {
    const struct ws_call_chain *context;
    uint32_t pc; /* Index of an instruction of the context's function. */
};

static inline const struct ptx_insn *ws_insn_at(struct ws_place place)
{
    return &place.context->function->insns[place.pc];
}

/* A site with the place's PTX and source frames. The caller adds who was there, and what they did. */
struct ws_site ws_place_site(struct ws_place place, struct ws_arena *arena);

/* A thread at a place. It stays good after its launch has ended. */
struct ws_actor {
    struct ws_place place;
    uint64_t launch;
    struct ws_dim3 block, thread;
};

struct ws_site ws_actor_site(const struct ws_actor *actor, const char *what, struct ws_arena *arena);

/* Equal for places at the same line of the user's source, or without line information, of PTX. */
uint64_t ws_place_key(struct ws_place place);

/* "flip.cu:7" */
const char *ws_place_name(struct ws_place place, struct ws_arena *arena);

/* Whether one of them is among the calls that lead to the place. Without line information only the names of
 * real calls tell. */
bool ws_is_under_cub_or_thrust(struct ws_place place);

#endif
