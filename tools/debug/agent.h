/* The debugger's part inside the program's process. It runs the device in the session's place, halts where
 * the command wants, and answers the command's requests on the thread that called it. */
#ifndef WS_TOOLS_DEBUG_AGENT_H
#define WS_TOOLS_DEBUG_AGENT_H

#include "sim/events.h"
#include "tools/uplink.h"

struct ws_debug_agent;

/* After the device's other observers. It lives as long as the process. */
struct ws_debug_agent *ws_agent_attach(struct ws_uplink *uplink, struct ws_device *device,
                                       struct ws_findings *findings);

/* As a checked launch begins. */
void ws_agent_meet_launch(struct ws_debug_agent *agent, const struct ws_task *launch);

/* The answer to the device's heartbeat. */
bool ws_agent_goes_on(struct ws_debug_agent *agent);

/* Takes the place of ws_device_run. */
enum ws_run_result ws_agent_run(struct ws_debug_agent *agent, struct ws_error *error);

#endif
