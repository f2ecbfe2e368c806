/* A call is given to each `.loc`, and not to each instruction. Copies that nvcc adds after the end of a range
 * have no `.loc` of their own, and so they keep a line and a chain of calls that belong together. */
#include "frontend/inlining.h"

#include "frontend/dwarf.h"

struct range {
    struct ptx_inlined_call call;
    struct ptx_span end_label;
    struct range *next; /* Another that starts at the same label, and comes later in the DWARF. */
};

struct open_range {
    const struct ptx_inlined_call *call;
    const char *end; /* In the text. */
};

struct finder {
    const struct ptx_syntax *syntax;
    struct ws_arena *arena;
    struct ptx_dwarf dwarf;
    struct ws_map first_range, last_range; /* From the hash of a label to the list that starts there. */

    /* In the current function: */
    struct ws_map labels; /* From the hash of a label to its place in the text. */
    WS_VEC(struct open_range) open;
    struct ptx_loc *last_loc;
    uint32_t insns_since_loc;
};

/* ---- The calls in the DWARF ---- */

static const char *callee_name(const struct ptx_dwarf *dwarf, const struct ptx_dwarf_entry *entry)
{
    static const enum ptx_dwarf_attribute names[] = {PTX_AT_MIPS_LINKAGE_NAME, PTX_AT_LINKAGE_NAME,
                                                     PTX_AT_NAME};
    for (size_t i = 0; i < ARRAY_LEN(names); i++) {
        const char *name = ptx_dwarf_inherit(dwarf, entry, names[i]).text;
        if (name)
            return name;
    }
    return "";
}

static uint32_t small_number(const struct ptx_dwarf *dwarf, const struct ptx_dwarf_entry *entry,
                             enum ptx_dwarf_attribute attribute)
{
    struct ptx_dwarf_value value = ptx_dwarf_get(dwarf, entry, attribute);
    return value.class == PTX_DWARF_NUMBER && value.number <= UINT32_MAX ? value.number : 0;
}

/* Empty unless the attribute is a plain label. */
static struct ptx_span label_of(const struct ptx_dwarf *dwarf, const struct ptx_dwarf_entry *entry,
                                enum ptx_dwarf_attribute attribute)
{
    struct ptx_dwarf_value value = ptx_dwarf_get(dwarf, entry, attribute);
    return value.class == PTX_DWARF_ADDRESS && value.number == 0 ? value.symbol : (struct ptx_span){0};
}

static void list_range(struct finder *finder, struct ptx_span start_label, struct range *range)
{
    uint64_t key = ptx_span_hash(start_label), *last = ws_map_at(&finder->last_range, key);
    if (*last)
        ((struct range *)*last)->next = range;
    else
        *ws_map_at(&finder->first_range, key) = (uintptr_t)range;
    *last = (uintptr_t)range;
}

/* Returns the call that the entry's children are in. Its file is an index of `.file`. */
static const struct ptx_inlined_call *read_call(struct finder *finder, const struct ptx_dwarf_entry *entry,
                                                const struct ptx_inlined_call *outer)
{
    const struct ptx_dwarf *dwarf = &finder->dwarf;
    struct ptx_source_point point = {small_number(dwarf, entry, PTX_AT_CALL_FILE),
                                     small_number(dwarf, entry, PTX_AT_CALL_LINE),
                                     small_number(dwarf, entry, PTX_AT_CALL_COLUMN)};
    uint32_t depth = outer ? outer->depth + 1 : 0;
    if (point.line == 0 || !ws_map_find(&finder->syntax->files, point.file) || depth == PTX_MAX_NESTING)
        return outer;
    struct range *range = WS_ARENA_NEW(finder->arena, struct range, 1);
    range->call = (struct ptx_inlined_call){callee_name(dwarf, entry), point, outer, depth};
    range->end_label = label_of(dwarf, entry, PTX_AT_HIGH_PC);
    list_range(finder, label_of(dwarf, entry, PTX_AT_LOW_PC), range);
    return &range->call;
}

static void read_calls(struct finder *finder)
{
    WS_VEC(const struct ptx_inlined_call *) inside = {0}; /* For each entry, the call of its children. */
    WS_VEC_RESERVE(&inside, finder->dwarf.entries.count);
    WS_VEC_EACH (entry, &finder->dwarf.entries) {
        bool is_outermost = entry->parent == PTX_DWARF_NO_PARENT || entry->tag == PTX_TAG_SUBPROGRAM;
        const struct ptx_inlined_call *call = is_outermost ? NULL : inside.items[entry->parent];
        if (entry->tag == PTX_TAG_INLINED_SUBROUTINE)
            call = read_call(finder, entry, call);
        WS_VEC_PUSH(&inside, call);
    }
    WS_VEC_FREE(&inside);
}

/* ---- Their ranges in the text ---- */

static void note_label(struct finder *finder, const struct ptx_statement *statement)
{
    if (statement->kind == PTX_STATEMENT_LABEL)
        *ws_map_at(&finder->labels, ptx_span_hash(statement->span)) = (uintptr_t)statement->span.text;
}

/* nvcc enters a call by a jump to its first label. The jump has the line of the call, and so belongs to the
 * caller, but where it is the caller's first instruction it lies before the caller's range. */
static void claim_entering_jump(struct finder *finder, const struct ptx_inlined_call *call)
{
    struct ptx_loc *loc = finder->last_loc;
    if (loc && finder->insns_since_loc == 1 && loc->point.file == call->point.file &&
        loc->point.line == call->point.line)
        loc->call = call->outer;
}

/* Each range is opened once, even if its label is defined again. */
static void open_ranges(struct finder *finder, struct ptx_span label)
{
    uint64_t *first = ws_map_find(&finder->first_range, ptx_span_hash(label));
    if (!first)
        return;
    for (const struct range *range = (const struct range *)*first; range; range = range->next) {
        const uint64_t *end = ws_map_find(&finder->labels, ptx_span_hash(range->end_label));
        if (!end || (const char *)*end <= label.text)
            continue;
        WS_VEC_PUSH(&finder->open, (struct open_range){&range->call, (const char *)*end});
        claim_entering_jump(finder, &range->call);
    }
    *first = 0;
}

static const struct ptx_inlined_call *innermost_call(struct finder *finder, const char *at)
{
    while (finder->open.count && WS_VEC_LAST(&finder->open)->end < at)
        finder->open.count--;
    return finder->open.count ? WS_VEC_LAST(&finder->open)->call : NULL;
}

static void assign_call(struct finder *finder, const struct ptx_statement *statement)
{
    if (statement->kind == PTX_STATEMENT_LABEL) {
        open_ranges(finder, statement->span);
    } else if (statement->kind == PTX_STATEMENT_INSTRUCTION) {
        finder->insns_since_loc++;
    } else if (statement->kind == PTX_STATEMENT_LOC) {
        statement->loc->call = innermost_call(finder, statement->span.text);
        finder->last_loc = statement->loc;
        finder->insns_since_loc = 0;
    }
}

/* A function that is nested too deep is refused later. */
static void walk(struct finder *finder, const struct ptx_statement *block, uint32_t depth,
                 void (*visit)(struct finder *, const struct ptx_statement *))
{
    for (const struct ptx_statement *each = block->body; each; each = each->next) {
        if (each->kind != PTX_STATEMENT_BLOCK)
            visit(finder, each);
        else if (depth < PTX_MAX_NESTING)
            walk(finder, each, depth + 1, visit);
    }
}

static void assign_in_function(struct finder *finder, const struct ptx_statement *block)
{
    walk(finder, block, 0, note_label);
    walk(finder, block, 0, assign_call);
    ws_map_free(&finder->labels);
    WS_VEC_FREE(&finder->open);
    finder->last_loc = NULL;
}

void ptx_find_inlined_calls(struct ptx_syntax *syntax, struct ws_arena *arena)
{
    if (syntax->sections[PTX_DEBUG_INFO].bytes.length == 0)
        return;
    struct finder finder = {.syntax = syntax, .arena = arena, .dwarf = ptx_dwarf_read(syntax->sections)};
    read_calls(&finder);
    for (const struct ptx_statement *each = syntax->statements; each; each = each->next) {
        if (each->kind == PTX_STATEMENT_FUNCTION && each->body)
            assign_in_function(&finder, each->body);
    }
    ptx_dwarf_free(&finder.dwarf);
    ws_map_free(&finder.first_range);
    ws_map_free(&finder.last_range);
}
