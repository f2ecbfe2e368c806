#include "frontend/span.h"

#include <stdio.h>

void ptx_fault_set(struct ptx_fault *fault, enum ws_status status, struct ptx_span at, const char *format,
                   ...)
{
    fault->status = status;
    fault->at = at.text;
    fault->help = NULL;
    va_list args;
    va_start(args, format);
    vsnprintf(fault->message, sizeof fault->message, format, args);
    va_end(args);
}
