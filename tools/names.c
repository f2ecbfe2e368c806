#include "tools/names.h"

#include <string.h>

/* Where the bracketed group that ends just before `end` opens, or `end` if there is none. */
static size_t group_start(const char *name, size_t end, char open, char close)
{
    if (!end || name[end - 1] != close)
        return end;
    for (size_t at = end, depth = 0; at--;) {
        depth += (name[at] == close) - (name[at] == open);
        if (!depth)
            return at;
    }
    return end;
}

/* The position after the last separator before `end` that lies outside all brackets, or 0. */
static size_t after_last(const char *name, size_t end, char separator)
{
    for (int depth = 0; end; end--) {
        char letter = name[end - 1];
        depth += (letter == ')' || letter == '>') - (letter == '(' || letter == '<');
        if (letter == separator && !depth)
            break;
    }
    return end;
}

struct ws_name_parts ws_name_parts(struct ws_arena *arena, const char *demangled)
{
    size_t parameters = group_start(demangled, strlen(demangled), '(', ')');
    size_t arguments = group_start(demangled, parameters, '<', '>');
    size_t scope = after_last(demangled, arguments, ' ');
    size_t last = WS_MAX(scope, after_last(demangled, arguments, ':'));
    return (struct ws_name_parts){
        .qualified_instance = ws_arena_strndup(arena, demangled + scope, parameters - scope),
        .instance = ws_arena_strndup(arena, demangled + last, parameters - last),
        .qualified = ws_arena_strndup(arena, demangled + scope, arguments - scope),
        .plain = ws_arena_strndup(arena, demangled + last, arguments - last),
    };
}
