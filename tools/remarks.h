/* What there is to say about a run as a whole: mostly, how it may have checked less than the user thinks. A
 * remark is no finding, and never changes the exit status. */
#ifndef WS_TOOLS_REMARKS_H
#define WS_TOOLS_REMARKS_H

#include "tools/results.h"

struct ws_remarks {
    WS_VEC(struct ws_remark) all;
    struct ws_arena arena;
};

struct ws_remarks ws_remarks_on(const struct ws_results *results);
void ws_remarks_free(struct ws_remarks *remarks);

#endif
