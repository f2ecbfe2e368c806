/* Finding the name that a mistyped word was meant to be. */
#ifndef WS_CLI_SPELLING_H
#define WS_CLI_SPELLING_H

#include "base/util.h"

/* Start with only `typed` set, and offer each name. */
struct ws_guess {
    const char *typed;
    const char *best; /* NULL while no name is close. */
    size_t distance;
};

void ws_guess_offer(struct ws_guess *guess, const char *name);

#endif
