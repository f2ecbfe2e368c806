/* The checkers: observers that turn a device's events into findings. */
#ifndef WS_CHECK_CHECKS_H
#define WS_CHECK_CHECKS_H

#include "sim/device.h"

/* Attaches the checkers that find any of these kinds. They live as long as the device. */
void ws_attach_checks(struct ws_device *device, ws_kinds kinds, struct ws_findings *findings);

#endif
