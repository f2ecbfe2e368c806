/* A module keeps no syntax, so its sources are parsed again. */
#include "frontend/debug_info.h"

#include "frontend/dwarf_types.h"
#include "frontend/syntax.h"

/* What the children of an entry belong to. */
struct parent {
    uint32_t function;
    struct ptx_scope *scope; /* NULL outside the code of a function. */
    const struct ptx_local **next_local;
};

/* Of one source. */
struct reader {
    const struct ptx_module *module;
    struct ptx_debug_info *info;
    struct ptx_syntax syntax;
    struct ptx_dwarf dwarf;
    struct ptx_type_reader types;
    /* By the hash of a name: */
    struct ws_map labels;    /* A function's index in the high half, and an instruction's in the low. */
    struct ws_map variables; /* Mixed with the index of the function that declares it. */
    struct ws_map registers; /* Likewise. */
};

/* ---- The names that DWARF uses ---- */

static uint64_t name_key(struct ptx_span name, uint32_t function)
{
    return ws_hash_mix(ptx_span_hash(name), function);
}

/* Labels are placed by the text, since one statement may have become several instructions. */
static void index_labels(struct reader *reader, const struct ptx_statement *block, uint32_t index,
                         uint32_t *pc)
{
    const struct ptx_function *function = &reader->module->functions[index];
    const char *text = reader->module->sources[function->source].text;
    for (const struct ptx_statement *each = block->body; each; each = each->next) {
        while (*pc < function->insn_count && text + function->insns[*pc].offset < each->span.text)
            ++*pc;
        if (each->kind == PTX_STATEMENT_BLOCK)
            index_labels(reader, each, index, pc);
        else if (each->kind == PTX_STATEMENT_LABEL)
            *ws_map_at(&reader->labels, ptx_span_hash(each->span)) = (uint64_t)index << 32 | *pc;
    }
}

static void index_names(struct reader *reader, uint32_t source)
{
    const struct ptx_module *module = reader->module;
    struct ws_map functions = {0};
    for (uint32_t i = 0; i < module->variable_count; i++) {
        const struct ptx_variable *variable = &module->variables[i];
        *ws_map_at(&reader->variables, name_key(ptx_span_of(variable->name), variable->function)) = i;
    }
    for (uint32_t i = 0; i < module->function_count; i++) {
        const struct ptx_function *function = &module->functions[i];
        if (function->source != source || !function->is_defined)
            continue;
        *ws_map_at(&functions, ptx_span_hash(ptx_span_of(function->name))) = i;
        /* Of two with one name, that of the outer block comes first. */
        for (uint32_t r = function->register_count; r--;)
            *ws_map_at(&reader->registers, name_key(ptx_span_of(function->registers[r].name), i)) = r;
    }
    for (const struct ptx_statement *each = reader->syntax.statements; each; each = each->next) {
        const uint64_t *index = each->kind == PTX_STATEMENT_FUNCTION && each->body
                                    ? ws_map_find(&functions, ptx_span_hash(each->span))
                                    : NULL;
        if (index)
            index_labels(reader, each->body, *index, &(uint32_t){0});
    }
    ws_map_free(&functions);
}

/* The index of the instruction after a label, or PTX_NO_INDEX if the label is not in that function. */
static uint32_t pc_of(const struct reader *reader, struct ptx_span label, uint32_t function)
{
    const uint64_t *place = ws_map_find(&reader->labels, ptx_span_hash(label));
    return place && *place >> 32 == function ? (uint32_t)*place : PTX_NO_INDEX;
}

/* ---- Locations ---- */

/* The number of a register is its name, with the first letter in the highest byte. */
static struct ptx_home register_home(const struct reader *reader, uint64_t number, uint32_t function)
{
    char name[sizeof number];
    uint32_t length = 0;
    for (; number; number >>= 8)
        name[sizeof name - ++length] = (char)number;
    struct ptx_span span = {name + sizeof name - length, length};
    const uint64_t *index = ws_map_find(&reader->registers, name_key(span, function));
    return index ? (struct ptx_home){.kind = PTX_HOME_REGISTER, .index = *index} : (struct ptx_home){0};
}

static struct ptx_home variable_home(const struct reader *reader, struct ptx_cursor *cursor,
                                     uint32_t function)
{
    struct ptx_span symbol = ptx_section_symbol_at(cursor->section, cursor->at);
    uint64_t offset = ptx_cursor_fixed(cursor, reader->module->address_bits / 8);
    if (cursor->at < cursor->end)
        offset += ptx_cursor_fixed(cursor, 1) == PTX_DW_OP_PLUS_UCONST ? ptx_cursor_unsigned(cursor)
                                                                       : ptx_cursor_fail(cursor);
    const uint64_t *index = ws_map_find(&reader->variables, name_key(symbol, function));
    index = index ? index : ws_map_find(&reader->variables, name_key(symbol, PTX_NO_INDEX));
    return index ? (struct ptx_home){.kind = PTX_HOME_VARIABLE, .index = *index, .value = offset}
                 : (struct ptx_home){0};
}

/* nvcc writes only a register, or a variable with an offset. The variable tells its state space. */
static struct ptx_home read_home(const struct reader *reader, struct ptx_cursor cursor, uint32_t function)
{
    uint64_t operation = ptx_cursor_fixed(&cursor, 1);
    struct ptx_home home = {0};
    if (operation == PTX_DW_OP_REGX)
        home = register_home(reader, ptx_cursor_unsigned(&cursor), function);
    else if (operation == PTX_DW_OP_ADDR)
        home = variable_home(reader, &cursor, function);
    return cursor.failed || cursor.at < cursor.end ? (struct ptx_home){0} : home;
}

typedef WS_VEC(struct ptx_stay) stay_list;

static uint32_t read_pc(const struct reader *reader, struct ptx_cursor *cursor, uint32_t function)
{
    struct ptx_span label = ptx_section_symbol_at(cursor->section, cursor->at);
    ptx_cursor_skip(cursor, reader->module->address_bits / 8);
    return pc_of(reader, label, function);
}

static void read_stays(const struct reader *reader, struct ptx_dwarf_value list, uint32_t function,
                       stay_list *stays)
{
    const struct ptx_section *sections = reader->syntax.sections;
    struct ptx_cursor cursor = {&sections[PTX_DEBUG_LOC], 0, sections[PTX_DEBUG_LOC].bytes.length, false};
    if (!ptx_section_locate(sections, PTX_DEBUG_LOC, list.symbol, list.number, &cursor.at))
        return;
    for (;;) {
        uint32_t first = read_pc(reader, &cursor, function), end = read_pc(reader, &cursor, function);
        uint64_t size = ptx_cursor_fixed(&cursor, 2);
        if (first == PTX_NO_INDEX || end == PTX_NO_INDEX || !ptx_cursor_skip(&cursor, size))
            return;
        struct ptx_cursor expression = {cursor.section, cursor.at - size, cursor.at, false};
        WS_VEC_PUSH(stays, (struct ptx_stay){first, end, read_home(reader, expression, function)});
    }
}

/* The one place of an entry that has no list of them. */
static struct ptx_home fixed_home(const struct reader *reader, const struct ptx_dwarf_entry *entry,
                                  uint32_t function)
{
    const struct ptx_dwarf *dwarf = &reader->dwarf;
    struct ptx_dwarf_value location = ptx_dwarf_get(dwarf, entry, PTX_AT_LOCATION);
    if (location.class == PTX_DWARF_BLOCK)
        return read_home(reader, ptx_dwarf_block(dwarf, location), function);
    struct ptx_dwarf_value constant = ptx_dwarf_inherit(dwarf, entry, PTX_AT_CONST_VALUE);
    if (constant.class == PTX_DWARF_BLOCK && constant.size <= sizeof(uint64_t)) {
        struct ptx_cursor cursor = ptx_dwarf_block(dwarf, constant);
        return (struct ptx_home){.kind = PTX_HOME_CONSTANT,
                                 .value = ptx_cursor_fixed(&cursor, constant.size)};
    }
    return (struct ptx_home){.kind = constant.class == PTX_DWARF_NUMBER ? PTX_HOME_CONSTANT : PTX_HOME_NONE,
                             .value = constant.number};
}

/* ---- Scopes and variables ---- */

static void add_local(struct reader *reader, const struct ptx_dwarf_entry *entry, struct parent *parent,
                      const char *name, struct ptx_home home)
{
    struct ws_arena *arena = &reader->info->arena;
    struct ptx_dwarf_value location = ptx_dwarf_get(&reader->dwarf, entry, PTX_AT_LOCATION);
    stay_list stays = {0};
    if (location.class == PTX_DWARF_NUMBER)
        read_stays(reader, location, parent->function, &stays);
    else
        WS_VEC_PUSH(&stays, (struct ptx_stay){0, PTX_NO_INDEX, home});
    struct ptx_local *local = WS_ARENA_NEW(arena, struct ptx_local, 1);
    *local = (struct ptx_local){.name = ws_arena_strdup(arena, name),
                                .type = ptx_read_type_of(&reader->types, entry),
                                .is_parameter = entry->tag == PTX_TAG_FORMAL_PARAMETER,
                                .line = ptx_dwarf_number(&reader->dwarf, entry, PTX_AT_DECL_LINE),
                                .stays = ws_arena_copy(arena, stays.items, stays.count * sizeof *stays.items),
                                .stay_count = stays.count};
    WS_VEC_FREE(&stays);
    *parent->next_local = local;
    parent->next_local = &local->next;
}

static void read_variable(struct reader *reader, const struct ptx_dwarf_entry *entry, struct parent *parent)
{
    const char *name = ptx_dwarf_inherit(&reader->dwarf, entry, PTX_AT_NAME).text;
    struct ptx_home home = fixed_home(reader, entry, parent->function);
    if (home.kind == PTX_HOME_VARIABLE && reader->module->variables[home.index].space != PTX_LOCAL)
        reader->info->variable_types[home.index] = ptx_read_type_of(&reader->types, entry);
    if (name && parent->scope)
        add_local(reader, entry, parent, name, home);
}

static struct parent read_scope(struct reader *reader, const struct ptx_dwarf_entry *entry,
                                const struct parent *parent)
{
    struct ptx_span low = ptx_dwarf_get(&reader->dwarf, entry, PTX_AT_LOW_PC).symbol;
    struct ptx_span high = ptx_dwarf_get(&reader->dwarf, entry, PTX_AT_HIGH_PC).symbol;
    const struct ptx_scope *outer = entry->tag == PTX_TAG_SUBPROGRAM ? NULL : parent->scope;
    const uint64_t *start = ws_map_find(&reader->labels, ptx_span_hash(low));
    if (!start || (entry->tag != PTX_TAG_SUBPROGRAM && (!outer || *start >> 32 != parent->function)))
        return (struct parent){.function = PTX_NO_INDEX};
    uint32_t function = *start >> 32;
    struct ptx_scope *scope = WS_ARENA_NEW(&reader->info->arena, struct ptx_scope, 1);
    *scope = (struct ptx_scope){.first = (uint32_t)*start,
                                .end = outer ? pc_of(reader, high, function) : PTX_NO_INDEX,
                                .inlining =
                                    outer ? outer->inlining + (entry->tag == PTX_TAG_INLINED_SUBROUTINE) : 0,
                                .outer = outer,
                                .result = outer ? NULL : ptx_read_type_of(&reader->types, entry),
                                .previous = reader->info->last_scopes[function]};
    reader->info->last_scopes[function] = scope;
    return (struct parent){function, scope, &scope->locals};
}

static void read_entry(struct reader *reader, const struct ptx_dwarf_entry *entry, struct parent *parent,
                       struct parent *of_children)
{
    switch (entry->tag) {
    case PTX_TAG_SUBPROGRAM:
    case PTX_TAG_INLINED_SUBROUTINE:
    case PTX_TAG_LEXICAL_BLOCK:
        *of_children = read_scope(reader, entry, parent);
        break;
    case PTX_TAG_VARIABLE:
    case PTX_TAG_FORMAL_PARAMETER:
        read_variable(reader, entry, parent);
        break;
    case PTX_TAG_STRUCTURE_TYPE:
    case PTX_TAG_CLASS_TYPE:
    case PTX_TAG_UNION_TYPE:
    case PTX_TAG_ENUMERATION_TYPE:
    case PTX_TAG_TYPEDEF:
        WS_VEC_PUSH(&reader->info->named_types, ptx_read_type(&reader->types, entry));
    }
}

static void read_entries(struct reader *reader)
{
    const struct ptx_dwarf *dwarf = &reader->dwarf;
    /* An entry's is one after its index, so the first is for those with no parent. */
    struct parent *parents = ws_calloc(dwarf->entries.count + 1, sizeof *parents);
    for (size_t i = 0; i <= dwarf->entries.count; i++)
        parents[i].function = PTX_NO_INDEX;
    for (size_t i = 0; i < dwarf->entries.count; i++) {
        const struct ptx_dwarf_entry *entry = &dwarf->entries.items[i];
        read_entry(reader, entry, &parents[entry->parent + 1], &parents[i + 1]);
    }
    free(parents);
}

static void read_source(const struct ptx_module *module, uint32_t index, struct ptx_debug_info *info)
{
    const struct ptx_source *source = &module->sources[index];
    struct reader reader = {
        .module = module, .info = info, .types = {.dwarf = &reader.dwarf, .arena = &info->arena}};
    struct ws_arena scratch = {0};
    struct ptx_fault fault;
    if (strstr(source->text, ".debug_info") &&
        ptx_parse((struct ptx_span){source->text, source->size}, &scratch, &reader.syntax, &fault)) {
        reader.dwarf = ptx_dwarf_read(reader.syntax.sections);
        index_names(&reader, index);
        read_entries(&reader);
        ptx_finish_types(&reader.types);
    }
    ws_map_free(&reader.labels);
    ws_map_free(&reader.variables);
    ws_map_free(&reader.registers);
    ptx_dwarf_free(&reader.dwarf);
    ptx_syntax_free(&reader.syntax);
    ws_arena_free(&scratch);
}

struct ptx_debug_info ptx_debug_info_read(const struct ptx_module *module)
{
    struct ptx_debug_info info = {0};
    info.last_scopes = WS_ARENA_NEW(&info.arena, const struct ptx_scope *, module->function_count);
    info.variable_types = WS_ARENA_NEW(&info.arena, const struct ptx_ctype *, module->variable_count);
    for (uint32_t i = 0; i < module->source_count; i++)
        read_source(module, i, &info);
    return info;
}

void ptx_debug_info_free(struct ptx_debug_info *info)
{
    WS_VEC_FREE(&info->named_types);
    ws_arena_free(&info->arena);
}
