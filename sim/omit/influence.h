/* Which memory a kernel reads and writes, and which memory's content steers each of its instructions: decides
 * whether it runs, or what it touches. It is worked out from the PTX alone, and errs on the side of more. */
#ifndef WS_SIM_OMIT_INFLUENCE_H
#define WS_SIM_OMIT_INFLUENCE_H

#include "sim/decode/kernel.h"

/* A set of roots. A root stands for the allocation that a parameter points to, or for a variable. */
typedef uint64_t ws_roots;

/* Bit 0 is any allocation, as for a pointer that was read from memory. The next few are the survey's own. */
enum { WS_ANY_ROOT = 1, WS_FIRST_NAMED_ROOT = 6, WS_MOST_ROOTS = 64 };

struct ws_root {
    const struct ptx_variable *variable; /* NULL for a parameter. */
    uint32_t offset;                     /* Of its eight bytes among the parameters. */
};

struct ws_influence {
    struct ws_root roots[WS_MOST_ROOTS]; /* By bit, from WS_FIRST_NAMED_ROOT. */
    uint32_t root_end;
    ws_roots reads, writes;
    ws_roots steers_any;   /* Some instruction. */
    ws_roots steers_order; /* Some barrier, fence or wait, on which any finding may depend. */
    struct ws_map steers;  /* By PTX line. */
    bool tests_a_count;    /* It branches on what a counter in global memory held before an atomic step. */
};

struct ws_influence *ws_influence_of(const struct ws_kernel *kernel);
void ws_influence_free(struct ws_influence *influence);

#endif
