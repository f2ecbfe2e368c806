/* Parts of demangled C++ function names. */
#ifndef WS_TOOLS_NAMES_H
#define WS_TOOLS_NAMES_H

#include "base/arena.h"

/* Of "void app::scan<float, 256>(float*)": */
struct ws_name_parts {
    const char *qualified_instance; /* "app::scan<float, 256>" */
    const char *instance;           /* "scan<float, 256>" */
    const char *qualified;          /* "app::scan" */
    const char *plain;              /* "scan" */
};

struct ws_name_parts ws_name_parts(struct ws_arena *arena, const char *demangled);

/* Whether the pattern is the whole demangled name or one of its parts. Spaces do not count. */
bool ws_name_is(const char *demangled, const char *pattern);
/* The same, but the pattern may also have a shell's wildcards. */
bool ws_name_matches(const char *demangled, const char *pattern);

char *ws_without_spaces(struct ws_arena *arena, const char *text);

#endif
