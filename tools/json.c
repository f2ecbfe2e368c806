#include "tools/json.h"

#include "tools/terminal.h"

json_t *ws_json_text(const char *chars)
{
    if (!chars)
        return json_null();
    struct ws_text harmless = {0};
    ws_append_harmless(&harmless, chars);
    json_t *string = json_string(ws_text_chars(&harmless));
    ws_text_free(&harmless);
    return string;
}

json_t *ws_json_dim3(struct ws_dim3 size)
{
    return json_pack("[III]", (json_int_t)size.x, (json_int_t)size.y, (json_int_t)size.z);
}

static int append_chunk(const char *chars, size_t size, void *out)
{
    ws_text_append(out, chars, size);
    return 0;
}

void ws_json_write(struct ws_text *out, json_t *value, size_t flags)
{
    json_dump_callback(value, append_chunk, out, flags | JSON_ENCODE_ANY);
    json_decref(value);
}
