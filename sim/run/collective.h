/* What the instructions mean that a warp's lanes perform together. */
#ifndef WS_SIM_RUN_COLLECTIVE_H
#define WS_SIM_RUN_COLLECTIVE_H

#include "sim/run/warp.h"

enum ws_shuffle_mode { WS_SHUFFLE_UP, WS_SHUFFLE_DOWN, WS_SHUFFLE_BUTTERFLY, WS_SHUFFLE_INDEX };

static inline enum ws_shuffle_mode ws_shuffle_mode_of(const struct ptx_insn *insn)
{
    if (ptx_has(insn, PTX_MOD_UP) || ptx_has(insn, PTX_MOD_DOWN))
        return ptx_has(insn, PTX_MOD_UP) ? WS_SHUFFLE_UP : WS_SHUFFLE_DOWN;
    return ptx_has(insn, PTX_MOD_BFLY) ? WS_SHUFFLE_BUTTERFLY : WS_SHUFFLE_INDEX;
}

/* PTX ISA, "shfl.sync": the lane that `lane` reads, or -1 if that is out of range and it reads itself. */
WS_INLINE int32_t ws_shuffle_source(enum ws_shuffle_mode mode, int32_t lane, uint32_t b, uint32_t c)
{
    int32_t operand = b & 31, segment = c >> 8 & 31;
    int32_t bound = (lane & segment) | (c & 31 & ~segment);
    int32_t source = mode == WS_SHUFFLE_UP          ? lane - operand
                     : mode == WS_SHUFFLE_DOWN      ? lane + operand
                     : mode == WS_SHUFFLE_BUTTERFLY ? lane ^ operand
                                                    : (lane & segment) | (operand & ~segment);
    return (mode == WS_SHUFFLE_UP ? source >= bound : source <= bound) ? source : -1;
}

enum ws_vote_mode { WS_VOTE_ALL, WS_VOTE_ANY, WS_VOTE_UNIFORM, WS_VOTE_BALLOT };

static inline enum ws_vote_mode ws_vote_mode_of(const struct ptx_insn *insn)
{
    if (ptx_has(insn, PTX_MOD_ALL) || ptx_has(insn, PTX_MOD_ANY))
        return ptx_has(insn, PTX_MOD_ALL) ? WS_VOTE_ALL : WS_VOTE_ANY;
    return ptx_has(insn, PTX_MOD_UNI) ? WS_VOTE_UNIFORM : WS_VOTE_BALLOT;
}

WS_INLINE uint32_t ws_vote(enum ws_vote_mode mode, ws_lanes votes, ws_lanes members)
{
    ws_lanes ayes = votes & members;
    if (mode == WS_VOTE_BALLOT)
        return ayes;
    return mode == WS_VOTE_ANY ? ayes != 0 : ayes == members || (mode == WS_VOTE_UNIFORM && !ayes);
}

/* Lanes that have gathered at instructions of one kind, perhaps in different places. */
struct ws_meeting {
    struct ws_warp *warp;
    const struct ptx_insn *insn; /* Any one of those instructions. */
    ws_lanes present;
    const struct ws_path *paths[WS_WARP_SIZE];
    ws_lanes members[WS_WARP_SIZE]; /* Whom each lane's mask names, less those that have exited. */
};

/* Writes the results of these lanes, each from those of its members that are present. */
void ws_perform_collective(const struct ws_meeting *meeting, ws_lanes lanes);

#endif
