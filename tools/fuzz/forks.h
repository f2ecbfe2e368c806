/* A process that forks a run whenever the command writes a byte to its socket.
 *
 * At first that is a copy of the command, whose child executes the program. If the program can stop before
 * its `main`, it takes the socket over, and later runs are forked from there. The command need not know. */
#ifndef WS_TOOLS_FUZZ_FORKS_H
#define WS_TOOLS_FUZZ_FORKS_H

#include "base/util.h"

/* What the command reads from the socket. */
struct ws_fork_news {
    enum { WS_RUN_HAS_STARTED, WS_RUN_HAS_ENDED } what;
    int32_t value; /* Its process, which leads a group; or its status as `wait` gives it. */
};

/* Returns only in a run. The process ends when the command does. */
void ws_forks_serve(int socket);

/* In a run that has reached `main`: serves from here, unless its copies could disturb each other.
 * Closes the socket. */
void ws_forks_take_over(int socket);

#endif
