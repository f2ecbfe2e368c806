#include "check/checks.h"

#include "check/race/checker.h"

void ws_attach_checks(struct ws_device *device, ws_kinds kinds, struct ws_findings *findings)
{
    if (kinds & WS_KIND_BIT(WS_KIND_RACE))
        ws_device_observe(device, &ws_race_observer, ws_race_checker_create(findings));
}
