#include "frontend/lines.h"

#include "frontend/inlining.h"

/* PTX strings use C's escapes, and compilers write the bytes beyond ASCII in octal. */
static const char *unquote(struct ws_arena *arena, struct ptx_span quoted)
{
    char *plain = ws_arena_alloc(arena, quoted.length), *out = plain;
    for (const char *at = quoted.text + 1; *at != '"'; out++) {
        bool is_escaped = *at == '\\';
        int digits = 0;
        for (at += is_escaped; is_escaped && digits < 3 && *at >= '0' && *at <= '7'; digits++)
            *out = (char)(*out * 8 + *at++ - '0');
        if (digits == 0)
            *out = *at++;
    }
    return plain;
}

/* NULL if no .file has this index. */
static const char *file_name(struct ptx_lines *lines, const struct ptx_syntax *syntax, uint32_t index)
{
    const uint64_t *node = ws_map_find(&syntax->files, index);
    if (!node)
        return NULL;
    uint64_t *name = ws_map_at(&lines->names, *node);
    if (!*name)
        *name = (uintptr_t)unquote(lines->arena, ((const struct ptx_node *)*node)->span);
    return (const char *)*name;
}

/* Empty if .debug_str lacks it: the position is still an inlined one. */
static const char *function_name(struct ptx_lines *lines, const struct ptx_syntax *syntax,
                                 const struct ptx_loc *loc)
{
    uint64_t offset;
    if (!ptx_section_locate(syntax->sections, PTX_DEBUG_STR, loc->function_label, loc->function_offset,
                            &offset))
        return "";
    const struct ws_text *strings = &syntax->sections[PTX_DEBUG_STR].bytes;
    uint64_t *kept = ws_map_at(&lines->names, (uintptr_t)strings);
    if (!*kept)
        *kept = (uintptr_t)ws_arena_strndup(lines->arena, strings->chars, strings->length);
    return (const char *)*kept + offset;
}

static bool same_position(const struct ptx_position *a, const struct ptx_position *b)
{
    return a->file == b->file && a->line == b->line && a->column == b->column && a->function == b->function &&
           a->inlined_at == b->inlined_at && a->is_approximate == b->is_approximate;
}

static uint32_t intern(struct ptx_lines *lines, struct ptx_position position)
{
    if (!position.file || position.line == 0)
        return PTX_NO_INDEX;
    const uint64_t fields[] = {(uintptr_t)position.file, (uint64_t)position.line << 32 | position.column,
                               (uintptr_t)position.function,
                               (uint64_t)position.is_approximate << 32 | position.inlined_at};
    uint64_t *known = ws_map_at(&lines->by_hash, ws_hash_bytes(0, fields, sizeof fields));
    if (!*known || !same_position(&lines->positions.items[*known - 1], &position)) {
        WS_VEC_PUSH(&lines->positions, position);
        *known = lines->positions.count;
    }
    return *known - 1;
}

static struct ptx_position plain_position(struct ptx_lines *lines, const struct ptx_syntax *syntax,
                                          struct ptx_source_point point)
{
    return (struct ptx_position){
        file_name(lines, syntax, point.file), point.line, point.column, NULL, PTX_NO_INDEX, false};
}

static const char *callee_name(struct ptx_lines *lines, const struct ptx_inlined_call *call)
{
    uint64_t *kept = ws_map_at(&lines->names, (uintptr_t)call->function);
    if (!*kept)
        *kept = (uintptr_t)ws_arena_strdup(lines->arena, call->function);
    return (const char *)*kept;
}

/* The position of a point inside `call`, which may be NULL. */
static struct ptx_position position_in_call(struct ptx_lines *lines, const struct ptx_syntax *syntax,
                                            struct ptx_source_point point,
                                            const struct ptx_inlined_call *call)
{
    struct ptx_position position = plain_position(lines, syntax, point);
    if (!call)
        return position;
    const uint64_t *known = ws_map_find(&lines->calls, (uintptr_t)call);
    position.inlined_at =
        known ? *known : intern(lines, position_in_call(lines, syntax, call->point, call->outer));
    position.function = callee_name(lines, call);
    *ws_map_at(&lines->calls, (uintptr_t)call) = position.inlined_at;
    return position;
}

static uint32_t approximate(struct ptx_lines *lines, uint32_t index)
{
    if (index == PTX_NO_INDEX)
        return index;
    struct ptx_position position = lines->positions.items[index];
    position.is_approximate = true;
    return intern(lines, position);
}

static uint64_t point_key(struct ptx_source_point point)
{
    return ws_hash_mix(ws_hash_mix(0, point.file), (uint64_t)point.line << 32 | point.column);
}

void ptx_lines_start_function(struct ptx_lines *lines)
{
    ws_map_free(&lines->latest);
    lines->current = PTX_NO_INDEX;
}

void ptx_lines_apply(struct ptx_lines *lines, const struct ptx_syntax *syntax, const struct ptx_loc *loc)
{
    struct ptx_position position = position_in_call(lines, syntax, loc->point, loc->call);
    if (loc->function_label.length) {
        const uint64_t *call = ws_map_find(&lines->latest, point_key(loc->inlined_at));
        position.inlined_at = call ? *call : intern(lines, plain_position(lines, syntax, loc->inlined_at));
        position.function = function_name(lines, syntax, loc);
    }
    /* Line 0 marks code that the compiler merged or made up. The PTX does not say from which lines, and the
     * line before is the best guide to them. */
    lines->current = position.line ? intern(lines, position) : approximate(lines, lines->current);
    *ws_map_at(&lines->latest, point_key(loc->point)) = lines->current;
}

void ptx_lines_free(struct ptx_lines *lines)
{
    WS_VEC_FREE(&lines->positions);
    ws_map_free(&lines->by_hash);
    ws_map_free(&lines->names);
    ws_map_free(&lines->calls);
    ws_map_free(&lines->latest);
}
