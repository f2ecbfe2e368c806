/* Pieces of a source's text, and faults placed on them. */
#ifndef WS_FRONTEND_SPAN_H
#define WS_FRONTEND_SPAN_H

#include <string.h>

#include "base/error.h"
#include "base/map.h"

/* Not NUL-terminated. As it points into the source, it is a name and a location at once. */
struct ptx_span {
    const char *text;
    uint32_t length;
};

/* The arguments for "%.*s". */
#define PTX_SHOW(span) (int)WS_MIN((span).length, 200), (span).text

WS_INLINE struct ptx_span ptx_span_of(const char *text)
{
    return (struct ptx_span){text, strlen(text)};
}

WS_INLINE bool ptx_span_equals(struct ptx_span a, struct ptx_span b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.text, b.text, a.length) == 0);
}

/* Inlined, it compares with a literal in a few instructions. */
WS_INLINE bool ptx_span_is(struct ptx_span span, const char *text)
{
    /* Callers search tables with this, and the first letter settles most tries. */
    return (span.length == 0 || span.text[0] == text[0]) && ptx_span_equals(span, ptx_span_of(text));
}

static inline struct ptx_span ptx_span_after(struct ptx_span span, uint32_t count)
{
    return (struct ptx_span){span.text + count, span.length - count};
}

static inline uint64_t ptx_span_hash(struct ptx_span span)
{
    return ws_hash_bytes(0, span.text, span.length);
}

/* Returns what comes before the first separator, and leaves in `rest` what follows it. */
static inline struct ptx_span ptx_span_split(struct ptx_span *rest, char separator)
{
    const char *found = memchr(rest->text, separator, rest->length);
    struct ptx_span first = {rest->text, found ? (uint32_t)(found - rest->text) : rest->length};
    *rest = ptx_span_after(*rest, first.length + (found != NULL));
    return first;
}

/* What a check found wrong. Its caller makes it the error of the load, or the problem of one instruction. */
struct ptx_fault {
    enum ws_status status;
    const char *at;   /* In the source's text. */
    const char *help; /* A constant, or NULL. */
    char message[640];
};

void ptx_fault_set(struct ptx_fault *fault, enum ws_status status, struct ptx_span at, const char *format,
                   ...) WS_PRINTF(4, 5);

/* Checks return whether they passed, so these are false. */
#define PTX_INVALID(fault, at, ...) (ptx_fault_set(fault, WS_INVALID_PTX, at, __VA_ARGS__), false)
#define PTX_UNSUPPORTED(fault, at, ...) (ptx_fault_set(fault, WS_UNSUPPORTED, at, __VA_ARGS__), false)
#define PTX_OVER_LIMIT(fault, at, ...) (ptx_fault_set(fault, WS_LIMIT, at, __VA_ARGS__), false)

#endif
