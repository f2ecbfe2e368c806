/* Reports about mbarriers and the cluster's barrier. */
#ifndef WS_SIM_ASYNC_MISUSE_H
#define WS_SIM_ASYNC_MISUSE_H

#include "sim/run/report.h"

/* The run goes on, since the thread that is to initialise it may only be late. */
void ws_report_missing_mbarrier(const struct ws_block *owner, uint32_t address, const struct ws_issuer *user);

/* The bytes of `landed` have completed a phase, while `uncounted` was in flight on the same mbarrier. */
void ws_report_uncounted_copy(const struct ws_block *owner, const struct ws_pending *landed,
                              const struct ws_pending *uncounted);

/* These end the launch. */
void ws_report_extra_arrival(const struct ws_block *owner, const struct ws_mbarrier *mbarrier,
                             const struct ws_issuer *user, uint32_t count);
void ws_report_bad_count(const struct ws_block *block, const struct ws_issuer *user, const char *what,
                         int64_t count);

static inline bool ws_is_async_wait(const struct ptx_insn *insn)
{
    return insn->opcode == PTX_OP_MBARRIER_WAIT || insn->opcode == PTX_OP_MBARRIER_WAIT_PARITY ||
           insn->opcode == PTX_OP_CLUSTER_WAIT || insn->opcode == PTX_OP_SETMAXNREG ||
           ptx_has(insn, PTX_MOD_WAIT_GROUP);
}

/* For a deadlock in which the lane is at such a wait, as site number `site`. Adds notes and help that say
 * what it lacks, and returns a headline. */
const char *ws_explain_async_wait(struct ws_report *report, const struct ws_warp *warp, unsigned lane,
                                  struct ws_place place, size_t site);

#endif
