/* Makes up a run of a small concurrent program, and plays its events to the race checker and the oracle.
 *
 * It needs no interpreter, so warps, blocks and launches interleave in any way. It asks the oracle before
 * each access and leaves out most that would race: in a program that races everywhere, a wrong answer
 * would not show. */
#ifndef WS_TESTS_CHECK_GENERATOR_H
#define WS_TESTS_CHECK_GENERATOR_H

#include "tests/check/oracle.h"

struct players {
    struct ws_race_checker *checker;
    struct oracle *oracle;
    /* Told after each event. */
    void (*after_event)(void *listener);
    void *listener;
    /* Of those that began before the device was last quiet, which the checker no longer counts. */
    unsigned earlier_tasks, earlier_blocks;
};

void play_random_program(struct players *players, uint64_t seed);

#endif
