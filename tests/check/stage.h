/* A device with the race checker attached, which runs kernels written as a few PTX statements.
 *
 * Each statement gets a line of its own, so each is a site. A kernel starts with:
 *   %data, %flag   the addresses of two allocations that hold zeros
 *   s              1024 words of shared memory
 *   %t, %b, %id    the thread's index, its block's, and its index in the grid
 *   %mine, %s_mine the address of word %id of `data`, and of word %t of `s`
 *   %v, %f, %u     a value that is used as data, one that only decides branches, and one that nothing reads
 *   %a, %d, %p     32-bit, 64-bit and predicate registers for any use */
#ifndef WS_TESTS_CHECK_STAGE_H
#define WS_TESTS_CHECK_STAGE_H

#include "sim/device.h"
#include "tests/harness.h"

/* Only the threads for which `%id COMPARISON N` holds run the code. */
#define WHEN(comparison, n, code) \
    "{ setp." #comparison ".u32 %p, %id, " #n "; @!%p bra done; " code " done: }"
#define AS(n, code) WHEN(eq, n, code)
/* Repeats an instruction that loads %f until it gives this value. */
#define UNTIL_IS(operand, load) "{ again: " load "; setp.ne.u32 %p, %f, " operand "; @%p bra again; }"
#define UNTIL(number, load) UNTIL_IS(#number, load)

struct stage {
    struct test *t;
    struct ws_findings findings;
    struct ws_device *device;
    struct ws_allocation *data, *flag;
    WS_VEC(struct ptx_module *) modules;
};

/* `data` has this many bytes, and so has `flag`. */
void stage_open(struct stage *stage, struct test *t, uint64_t bytes);
void stage_close(struct stage *stage);

/* A NULL stream is the legacy one. */
void stage_launch(struct stage *stage, struct ws_stream *stream, const char *code, uint32_t blocks,
                  uint32_t threads);
/* The same in two steps, so that one kernel can be launched again. */
struct ws_launch stage_prepare(struct stage *stage, const char *code, uint32_t blocks, uint32_t threads);
void stage_queue(struct stage *stage, struct ws_stream *stream, struct ws_launch launch);
/* Runs all queued work, which must end without a fault. The host has not waited for it. */
void stage_run(struct stage *stage);

/* The causes of all findings, in the order found, with spaces between. */
const char *stage_causes(struct stage *stage);

#endif
