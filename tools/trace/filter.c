#include "tools/trace/filter.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>

#include "tools/names.h"
#include "tools/sources.h"

static const struct {
    const char *name, *wanted;
} keys[WS_TRACE_KEY_COUNT] = {
#define KEY(id, name, wanted) {name, wanted},
    WS_TRACE_KEYS(KEY)
#undef KEY
};

/* ---- Reading ---- */

static bool read_number(const char **text, uint64_t *number)
{
    bool has_digit = isdigit((uint8_t) * *text);
    errno = 0;
    *number = strtoull(*text, (char **)text, 10);
    return has_digit && !errno;
}

static bool read_range(const char *text, struct ws_trace_term *term)
{
    if (!read_number(&text, &term->first))
        return false;
    term->last = term->first;
    if (*text == '-' && (text++, !read_number(&text, &term->last)))
        return false;
    return !*text && term->first <= term->last;
}

static bool read_coordinates(const char *text, struct ws_trace_term *term)
{
    uint64_t parts[3] = {0};
    for (size_t i = 0; i < ARRAY_LEN(parts) && (i == 0 || *text == ','); i++) {
        text += i > 0;
        if (!read_number(&text, &parts[i]) || parts[i] > UINT32_MAX)
            return false;
    }
    term->has_coordinates = true;
    term->position = (struct ws_dim3){parts[0], parts[1], parts[2]};
    return !*text;
}

static bool read_term(struct ws_arena *arena, enum ws_trace_key key, const char *value,
                      struct ws_trace_term *term)
{
    const char *colon = strrchr(value, ':');
    switch (key) {
    case WS_TRACE_BLOCK:
        return strchr(value, ',') ? read_coordinates(value, term) : read_range(value, term);
    case WS_TRACE_LAUNCH:
    case WS_TRACE_WARP:
        return read_range(value, term);
    case WS_TRACE_LINE:
        value += ws_starts_with(value, "./") ? strlen("./") : 0;
        term->text = colon ? ws_arena_strndup(arena, value, colon - value) : NULL;
        return read_range(colon ? colon + 1 : value, term);
    case WS_TRACE_KIND:
    case WS_TRACE_SPACE:
        term->text = ws_arena_strdup(arena, value);
        return isalpha((uint8_t)*value) && strstr(keys[key].wanted, ws_arena_printf(arena, "`%s`", value));
    default:
        term->text = ws_arena_strdup(arena, value);
        return *value;
    }
}

enum ws_status ws_trace_filter_add(struct ws_trace_filter *filter, const char *word, struct ws_error *error)
{
    const char *names = "";
    for (enum ws_trace_key key = 0; key < WS_TRACE_KEY_COUNT; key++) {
        const char *start = ws_arena_printf(&filter->arena, "%s=", keys[key].name);
        names = ws_arena_printf(&filter->arena, "%s%s%s", names, key ? ", " : "", keys[key].name);
        if (!ws_starts_with(word, start))
            continue;
        struct ws_trace_term term = {0};
        if (!read_term(&filter->arena, key, word + strlen(start), &term))
            return ws_fail(error, WS_BAD_INPUT, "the filter `%s` takes %s, not `%s`", start, keys[key].wanted,
                           word + strlen(start));
        WS_VEC_PUSH(&filter->terms[key], term);
        return WS_OK;
    }
    ws_fail(error, WS_BAD_INPUT, "`%s` is not a filter for a trace", word);
    return ws_error_help(error, "a filter is KEY=VALUE, and the keys are: %s", names);
}

void ws_trace_filter_free(struct ws_trace_filter *filter)
{
    for (enum ws_trace_key key = 0; key < WS_TRACE_KEY_COUNT; key++)
        WS_VEC_FREE(&filter->terms[key]);
    ws_arena_free(&filter->arena);
}

/* ---- Matching ---- */

/* `ld.shared` means each instruction that begins so. */
static bool names_instruction(const char *pattern, const char *spelling)
{
    return fnmatch(pattern, spelling, 0) == 0 ||
           (ws_starts_with(spelling, pattern) && strchr(".:", spelling[strlen(pattern)]));
}

static bool meets(const struct ws_trace_term *term, enum ws_trace_key key, struct ws_trace_fact fact)
{
    bool is_in_range = fact.number >= term->first && fact.number <= term->last;
    if (term->has_coordinates)
        return memcmp(&term->position, &fact.position, sizeof fact.position) == 0;
    if (!term->text || !fact.text)
        return !term->text && !fact.needs_file && is_in_range;
    if (key == WS_TRACE_LINE)
        return is_in_range && ws_path_ends_with(fact.text, term->text);
    if (key == WS_TRACE_OP)
        return names_instruction(term->text, fact.text);
    return key == WS_TRACE_KERNEL ? ws_name_matches(fact.text, term->text)
                                  : fnmatch(term->text, fact.text, 0) == 0;
}

bool ws_trace_allows(const struct ws_trace_filter *filter, enum ws_trace_key key, struct ws_trace_fact fact)
{
    WS_VEC_EACH (term, &filter->terms[key]) {
        if (meets(term, key, fact))
            return true;
    }
    return filter->terms[key].count == 0;
}
