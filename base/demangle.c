#include "base/demangle.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* The Itanium C++ ABI's demangler, whose header is C++ only. */
char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

const char *ws_demangle(struct ws_arena *arena, const char *name)
{
    int status;
    /* Without the prefix, a variable named `i` would be read as the type `int`. */
    char *plain = ws_starts_with(name, "_Z") ? __cxa_demangle(name, NULL, NULL, &status) : NULL;
    const char *copy = ws_arena_strdup(arena, plain ? plain : name);
    free(plain);
    return copy;
}

const char *ws_demangle_variable(struct ws_arena *arena, const char *name)
{
    const char *plain = ws_demangle(arena, name);
    const char *colon = strrchr(plain, ':');
    return colon && !strpbrk(colon, ")>") ? colon + 1 : plain;
}
