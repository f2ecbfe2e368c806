/* What the JSON and SARIF reports share. */
#ifndef WS_TOOLS_JSON_H
#define WS_TOOLS_JSON_H

#include <jansson.h>

#include "base/text.h"

/* JSON takes only valid UTF-8, which paths and sources need not be. NULL gives `null`. */
json_t *ws_json_text(const char *chars);

/* Appends the value, and releases it. `flags` are jansson's. */
void ws_json_write(struct ws_text *out, json_t *value, size_t flags);

#endif
