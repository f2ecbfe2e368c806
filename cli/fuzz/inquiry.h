/* Looks into a failure after the sweep: confirms it, shrinks its schedule, and gets its story. */
#ifndef WS_CLI_FUZZ_INQUIRY_H
#define WS_CLI_FUZZ_INQUIRY_H

#include "cli/fuzz/state.h"

/* A task for the crew. A failure whose inquiry is cut short stays as the sweep saw it. */
void ws_inquire(struct ws_fuzzer *fuzzer, struct ws_runner *runner);

#endif
