/* What the JSON and SARIF reports share. */
#ifndef WS_TOOLS_JSON_H
#define WS_TOOLS_JSON_H

#include <jansson.h>

#include "base/text.h"
#include "base/util.h"

/* JSON takes only valid UTF-8, which paths and sources need not be. NULL gives `null`. */
json_t *ws_json_text(const char *chars);
json_t *ws_json_dim3(struct ws_dim3 size);

/* The object takes the value over. */
static inline void ws_json_put(json_t *object, const char *name, json_t *value)
{
    json_object_set_new(object, name, value);
}

/* Appends the value, and releases it. `flags` are jansson's. */
void ws_json_write(struct ws_text *out, json_t *value, size_t flags);

#endif
