/* The registers of one frame that hold undefined bits. A register that is not listed is wholly defined. */
#ifndef WS_SIM_UNDEFINED_TAINT_H
#define WS_SIM_UNDEFINED_TAINT_H

#include "base/vec.h"

/* What is undefined about one value. With no bits, it is defined and the tag means nothing. */
struct ws_undefined {
    uint64_t bits;
    uint32_t tag; /* The number of its origin, times two, plus WS_TAG_COMPUTED. */
    /* Each undefined value in a register gets a random number here, and integer sums add these up. So a term
     * cancels that is added and later taken away, as when an inclusive scan is made exclusive. 0 asks for a
     * new number. It means something only within one frame. */
    uint32_t terms;
};

static inline struct ws_undefined ws_undefined_bits(uint64_t bits, uint32_t tag)
{
    return (struct ws_undefined){.bits = bits, .tag = tag};
}

/* The value was computed from undefined bits, which were not merely moved about. */
enum { WS_TAG_COMPUTED = 1 };

static inline struct ws_undefined ws_computed(struct ws_undefined from)
{
    return ws_undefined_bits(from.bits ? UINT64_MAX : 0, from.tag | WS_TAG_COMPUTED);
}

/* A value has one tag. That of a computed part is kept, since it is the one that can be reported. */
static inline struct ws_undefined ws_undefined_union(struct ws_undefined a, struct ws_undefined b)
{
    bool keeps_a = a.bits && (!b.bits || a.tag & WS_TAG_COMPUTED || !(b.tag & WS_TAG_COMPUTED));
    return ws_undefined_bits(a.bits | b.bits, keeps_a ? a.tag : b.tag);
}

struct ws_taint {
    uint32_t reg;
    ws_lanes lanes; /* Never empty. */
    struct ws_undefined of[WS_WARP_SIZE];
};

struct ws_taints {
    WS_VEC(struct ws_taint) list;
    uint32_t *numbers; /* By register: its place in the list, counted from 1. NULL until first needed. */
    uint32_t register_count;
    uint64_t terms_made;
};

/* A register beyond the function's own. For a lane between an undefined branch and its join, its `bits` are
 * the branch's pc plus one. */
static inline uint32_t ws_choice_register(const struct ws_taints *taints)
{
    return taints->register_count;
}

static inline struct ws_taint *ws_taints_find(const struct ws_taints *taints, uint32_t reg)
{
    return taints->list.count && taints->numbers[reg] ? &taints->list.items[taints->numbers[reg] - 1] : NULL;
}

/* These two may move the list's items. */
void ws_taints_set(struct ws_taints *taints, uint32_t reg, ws_lanes lanes, struct ws_undefined undefined);
void ws_taints_define(struct ws_taints *taints, uint32_t reg, ws_lanes lanes);

void ws_taints_clear(struct ws_taints *taints);
void ws_taints_free(struct ws_taints *taints);

#endif
