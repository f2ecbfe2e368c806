#include "tools/names.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "base/text.h"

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
    size_t end = strlen(demangled) - (ws_ends_with(demangled, ") const") ? strlen(" const") : 0);
    size_t parameters = group_start(demangled, end, '(', ')');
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

char *ws_without_spaces(struct ws_arena *arena, const char *text)
{
    char *packed = ws_arena_strdup(arena, text), *end = packed;
    for (; *text; text++) {
        if (!isspace((uint8_t)*text))
            *end++ = *text;
    }
    *end = '\0';
    return packed;
}

static bool is_named(const char *demangled, const char *pattern, bool allows_wildcards)
{
    struct ws_arena arena = {0};
    struct ws_name_parts parts = ws_name_parts(&arena, demangled);
    const char *names[] = {demangled, parts.qualified_instance, parts.instance, parts.qualified, parts.plain};
    pattern = ws_without_spaces(&arena, pattern);
    bool found = false;
    for (size_t i = 0; i < ARRAY_LEN(names) && !found; i++) {
        const char *name = ws_without_spaces(&arena, names[i]);
        found = strcmp(pattern, name) == 0 || (allows_wildcards && fnmatch(pattern, name, 0) == 0);
    }
    ws_arena_free(&arena);
    return found;
}

bool ws_name_is(const char *demangled, const char *pattern)
{
    return is_named(demangled, pattern, false);
}

bool ws_name_matches(const char *demangled, const char *pattern)
{
    return is_named(demangled, pattern, true);
}
