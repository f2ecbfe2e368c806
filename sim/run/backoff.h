/* Recognises libcu++'s waits where `-G` has left them as calls.
 *
 * They poll, and sleep for longer the longer they have waited. The time goes through calls and memory, where
 * nothing can follow it, but without a time limit it decides only how long they sleep. */
#ifndef WS_SIM_RUN_BACKOFF_H
#define WS_SIM_RUN_BACKOFF_H

#include "sim/run/warp.h"

/* Whether the frame belongs to such a loop with no time limit, or to what that calls. */
bool ws_is_in_untimed_wait(const struct ws_frame *frame);

#endif
