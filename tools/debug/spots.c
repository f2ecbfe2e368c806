/* From a location to its instructions. */
#include "base/demangle.h"
#include "base/library.h"
#include "tools/debug/code.h"
#include "tools/names.h"
#include "tools/sources.h"

enum { LONGEST_HEADING = 3 }; /* Lines from `template` to the first code of a function. */

struct search {
    struct ws_code_index *index;
    const struct ws_linespec *where;
    ws_spots *spots;
    struct ws_map verdicts; /* By the address of a file's or a function's name. */
    struct ws_map spanning; /* The functions that have code before the line. */
    uint32_t line;          /* The first with a statement, from the one that was asked for. */
    struct ws_arena arena;
};

typedef void visitor(struct search *search, struct ws_spot spot, const struct ptx_position *position);

static const char *without_dots(const char *path)
{
    while (ws_starts_with(path, "./") || ws_starts_with(path, "../"))
        path = strchr(path, '/') + 1;
    return path;
}

/* Either may be the longer: PTX can name its sources by relative paths. */
static bool is_same_file(const char *path, const char *given)
{
    path = without_dots(path);
    given = without_dots(given);
    return ws_path_ends_with(path, given) || ws_path_ends_with(given, path);
}

static bool is_wanted_file(struct search *search, const char *path)
{
    const char *given = search->where->file;
    uint64_t *verdict = ws_map_at(&search->verdicts, (uintptr_t)path);
    if (!*verdict)
        *verdict = 1 + (given ? is_same_file(path, given) : ws_library_of_file(path) == WS_NO_LIBRARY);
    return *verdict - 1;
}

static bool is_wanted_function(struct search *search, const char *name)
{
    const char *given = search->where->function;
    uint64_t *verdict = ws_map_at(&search->verdicts, (uintptr_t)name);
    if (!*verdict)
        *verdict = 1 + (strcmp(name, given) == 0 || ws_name_is(ws_demangle(&search->arena, name), given));
    return *verdict - 1;
}

static const struct ws_statements *statements_at(struct search *search, struct ws_spot spot)
{
    return ws_statements_of(&search->index->statements, spot.module, spot.function);
}

static bool begins_statement(struct search *search, struct ws_spot spot)
{
    return statements_at(search, spot)->starts[spot.pc] >> spot.level & 1;
}

static void visit_positions(struct search *search, struct ws_spot spot, visitor *visit)
{
    struct ws_levels levels;
    for (spot.pc = 0; spot.pc < spot.function->insn_count; spot.pc++) {
        ws_levels_of(spot.module, &spot.function->insns[spot.pc], &levels);
        for (spot.level = 0; spot.level < levels.count; spot.level++)
            visit(search, spot, levels.at[spot.level]);
    }
}

static void each_function(struct search *search, void (*look)(struct search *search, struct ws_spot spot))
{
    WS_VEC_EACH (module, &search->index->modules) {
        for (uint32_t i = 0; i < (*module)->function_count; i++) {
            if ((*module)->functions[i].insn_count)
                look(search, (struct ws_spot){*module, &(*module)->functions[i], 0, 0});
        }
    }
}

static uint64_t holder_of(struct ws_spot spot, const struct ptx_position *position)
{
    return ws_hash_text(0, position->function ? position->function : spot.function->name);
}

static void note_code_before(struct search *search, struct ws_spot spot, const struct ptx_position *position)
{
    if (position->line <= search->where->line && is_wanted_file(search, position->file))
        ws_map_at(&search->spanning, holder_of(spot, position));
}

static void add_if_nearest(struct search *search, struct ws_spot spot, const struct ptx_position *position)
{
    uint32_t wanted = search->where->line;
    if (position->line < wanted || position->line > search->line || !is_wanted_file(search, position->file))
        return;
    if (position->line - wanted > LONGEST_HEADING &&
        !ws_map_find(&search->spanning, holder_of(spot, position)))
        return;
    if (!begins_statement(search, spot))
        return;
    if (position->line < search->line)
        search->spots->count = 0;
    search->line = position->line;
    WS_VEC_PUSH(search->spots, spot);
}

static void look_for_line(struct search *search, struct ws_spot spot)
{
    visit_positions(search, spot, note_code_before);
    visit_positions(search, spot, add_if_nearest);
}

/* A program's PTX has no name of its own, so any will do for it. */
static void look_for_ptx_line(struct search *search, struct ws_spot spot)
{
    const struct ptx_insn *insns = spot.function->insns;
    const char *name = spot.module->sources[spot.function->source].name, *given = search->where->file;
    if (given && ws_ends_with(name, ".ptx") && !is_same_file(name, given))
        return;
    while (spot.pc < spot.function->insn_count && insns[spot.pc].ptx_line < search->where->line)
        spot.pc++;
    if (spot.pc == spot.function->insn_count || insns[spot.pc].ptx_line > search->line)
        return;
    if (insns[spot.pc].ptx_line < search->line)
        search->spots->count = 0;
    search->line = insns[spot.pc].ptx_line;
    WS_VEC_PUSH(search->spots, spot);
}

/* An inlined call is entered at its first statement, in each copy of that. */
static void add_inlined_entry(struct search *search, struct ws_spot spot, const struct ptx_position *position)
{
    if (!position->function || !is_wanted_function(search, position->function) ||
        !begins_statement(search, spot))
        return;
    uint64_t *first_line =
        ws_map_at(&search->spanning, ws_hash_mix((uintptr_t)spot.function, position->inlined_at));
    if (!*first_line)
        *first_line = position->line;
    if (*first_line == position->line)
        WS_VEC_PUSH(search->spots, spot);
}

static void add_entry(struct search *search, struct ws_spot spot)
{
    spot.pc = statements_at(search, spot)->entry;
    WS_VEC_PUSH(search->spots, spot);
}

static void look_for_function(struct search *search, struct ws_spot spot)
{
    if (is_wanted_function(search, spot.function->name))
        add_entry(search, spot);
    visit_positions(search, spot, add_inlined_entry);
}

static void look_for_instruction(struct search *search, struct ws_spot spot)
{
    spot.pc = search->where->line;
    if (spot.pc < spot.function->insn_count && is_wanted_function(search, spot.function->name))
        WS_VEC_PUSH(search->spots, spot);
}

static void look_for_kernel(struct search *search, struct ws_spot spot)
{
    if (spot.function->is_kernel)
        add_entry(search, spot);
}

void ws_find_spots(struct ws_code_index *index, const struct ws_linespec *where, ws_spots *spots)
{
    static void (*const looks[])(struct search *, struct ws_spot) = {
        [WS_AT_LINE] = look_for_line,         [WS_AT_PTX_LINE] = look_for_ptx_line,
        [WS_AT_FUNCTION] = look_for_function, [WS_AT_INSTRUCTION] = look_for_instruction,
        [WS_AT_ANY_KERNEL] = look_for_kernel,
    };
    struct search search = {.index = index, .where = where, .spots = spots, .line = UINT32_MAX};
    spots->count = 0;
    each_function(&search, looks[where->kind]);
    ws_map_free(&search.verdicts);
    ws_map_free(&search.spanning);
    ws_arena_free(&search.arena);
}
