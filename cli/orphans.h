/* The processes that outlive their parents under the program, as after `./app &` or a fork.
 *
 * One that has yet to make its first CUDA call has no connection to the command, which would end without
 * hearing its findings. So the command adopts them, and can see which are CUDA programs. */
#ifndef WS_CLI_ORPHANS_H
#define WS_CLI_ORPHANS_H

#include <sys/types.h>

#include "base/vec.h"

typedef WS_VEC(pid_t) ws_processes;

struct ws_orphans {
    ws_processes own; /* The command's children from before, which others wait for. */
};

/* These go round the program's run. */
void ws_orphans_adopt(struct ws_orphans *orphans);
void ws_orphans_release(struct ws_orphans *orphans);

/* Collects those that have ended. `program` is the command's own child, or 0 once that has ended. */
void ws_orphans_reap(const struct ws_orphans *orphans, pid_t program);

/* One that has warpsim's runtime in it, or 0. */
pid_t ws_orphan_with_cuda(const struct ws_orphans *orphans);

#endif
