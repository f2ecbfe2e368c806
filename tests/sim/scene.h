/* A case of the interpreter's tests: a few lines of PTX, and what must come of them.
 *
 * The body runs inside a kernel that ends by storing `r` for each thread. It starts with:
 *   t, lane, warp   the thread's index in the grid, its lane, and its warp's index in the block
 *   r               0
 *   zeros, iota     global arrays of 1,024 words that hold 0 and 0, 1, 2, ...
 *   fresh           the same, never written
 *   own             4 * t, as 64 bits
 * It may also use a, b, c, d (32 bits), x, y, z (64 bits), g, h (16 bits), the predicates p and q, and the
 * shared array `s` of 256 words. The text starts on line 1.
 *
 * Every scene runs at each width, at full speed and in single steps, and all these runs must agree. */
#ifndef WS_TESTS_SIM_SCENE_H
#define WS_TESTS_SIM_SCENE_H

#include "tests/sim/rig.h"

enum scene_models { BOTH_MODELS, ONLY_ITS, ONLY_STACK };

struct scene {
    const char *name;
    const char *body;
    /* Each thread's `r`, as numbers, runs ("7*16") and ranges ("31..0") that repeat to fill the grid. A
     * thread that leaves early has -1, and "?" is any value. NULL if they don't matter. */
    const char *results;
    const char *findings; /* As from rig_findings, but with "; " between them. NULL for none. */

    const char *report; /* The whole of the first finding. */
    const char *says;   /* A part of that. */
    const char *printed, *assertions;
    const char *error; /* A part of the message with which the run must fail. */

    const char *module; /* Variables and functions, ahead of the kernel. */
    const struct ws_gpu *gpu;
    uint32_t blocks, threads, cluster, shared_bytes;
    enum ws_fault fault; /* That must end the launch. */
    enum scene_models models;
    ws_kinds unchecked;
    uint32_t converged_line;
    bool cooperative;
    bool is_long; /* It takes millions of instructions, so it runs at one width and only at full speed. */
};

typedef void scene_checker(struct ws_device *device, ws_kinds kinds, struct ws_findings *findings);

/* Pieces of bodies. */
#define AT(array) "add.u64 x, " array ", own; "
#define ODD(predicate) "and.b32 d, lane, 1; setp.ne.u32 " predicate ", d, 0; "

#define SYSTEM_FUNCTIONS                                    \
    ".extern .func (.param .b64 p) malloc(.param .b64 n); " \
    ".extern .func free(.param .b64 p); "                   \
    ".extern .func (.param .b32 n) vprintf(.param .b64 f, .param .b64 a); "
#define MALLOC(pointer, size) "call (" pointer "), malloc, (" size "); "
#define FREE(pointer) "call free, (" pointer "); "

void scene_play(struct test *t, const struct scene *scene);

/* The same with checkers attached, and then under so many of the fuzzer's schedules. Under those a scene
 * with findings must only have some. */
void scene_play_checked(struct test *t, const struct scene *scene, scene_checker *attach, unsigned schedules);

/* Defines the case `test_TABLE`, which plays each row of the table. */
#define PLAY(table)                                         \
    static void test_##table(struct test *t)                \
    {                                                       \
        for (size_t row = 0; row < ARRAY_LEN(table); row++) \
            scene_play(t, &(table)[row]);                   \
    }

/* The ways to run that must agree, by number from 0. Returns false after the last. */
bool scene_variant(unsigned number, struct ws_device_options *options);

#endif
