#include "frontend/symbols.h"

enum { LONGEST_NUMBER = 9 };

/* A short name, as that of a register is, needs no hash. Chains tell apart the names that share a key. */
WS_INLINE uint64_t key_of(struct ptx_span name, bool is_range)
{
    uint64_t key = is_range;
    if (name.length >= sizeof key)
        return ptx_span_hash(name) + is_range;
    for (uint32_t i = 0; i < name.length; i++)
        key = key << 8 | (uint8_t)name.text[i];
    return key;
}

/* A range in an inner scope hides only as many names as it has. */
static struct ptx_symbol *find(const struct ws_map *chains, struct ptx_span name, bool is_range,
                               uint32_t number)
{
    const uint64_t *chain = ws_map_find(chains, key_of(name, is_range));
    for (struct ptx_symbol *symbol = chain ? (void *)*chain : NULL; symbol; symbol = symbol->shadowed) {
        if (symbol->is_range == is_range && (!is_range || number < symbol->range) &&
            ptx_span_equals(symbol->name, name))
            return symbol;
    }
    return NULL;
}

WS_INLINE bool ends_in_digit(struct ptx_span name)
{
    return name.length > 0 && name.text[name.length - 1] >= '0' && name.text[name.length - 1] <= '9';
}

/* As in ptxas, all the digits at the end of a name are its number. */
static struct ptx_symbol *look_in(const struct ws_map *chains, struct ptx_span name, uint32_t *number)
{
    struct ptx_span stem = name;
    uint32_t place = 0, weight = 1;
    for (; name.length - stem.length < LONGEST_NUMBER && ends_in_digit(stem); weight *= 10)
        place += (stem.text[--stem.length] - '0') * weight;
    struct ptx_symbol *exact = find(chains, name, false, 0);
    struct ptx_symbol *range = stem.length < name.length ? find(chains, stem, true, place) : NULL;
    bool is_in_range = range && (!exact || range->depth > exact->depth);
    *number = is_in_range ? place : 0;
    return is_in_range ? range : exact;
}

struct ptx_symbol *ptx_lookup(const struct ptx_symbols *symbols, struct ptx_span name, uint32_t *number)
{
    struct ptx_symbol *local = look_in(&symbols->of_function, name, number);
    return local ? local : look_in(&symbols->of_module, name, number);
}

bool ptx_declare(struct ptx_symbols *symbols, struct ptx_symbol symbol, struct ptx_fault *fault)
{
    uint32_t number;
    struct ws_map *chains = symbols->depth ? &symbols->of_function : &symbols->of_module;
    const struct ptx_symbol *rival =
        symbol.is_range ? find(chains, symbol.name, true, 0) : look_in(chains, symbol.name, &number);
    if (rival && rival->depth == symbols->depth) {
        /* Labels are declared ahead of their block's other names. */
        struct ptx_span later = rival->name.text > symbol.name.text ? rival->name : symbol.name;
        return PTX_INVALID(fault, later, "`%.*s` is already declared in this scope", PTX_SHOW(symbol.name));
    }
    if (symbol.is_range && symbol.range == 0)
        return true;
    uint64_t *chain = ws_map_at(chains, key_of(symbol.name, symbol.is_range));
    symbol.depth = symbols->depth;
    symbol.serial = symbols->count++;
    symbol.shadowed = (void *)*chain;
    symbol.declared_before = symbols->latest;
    symbols->latest = ws_arena_copy(&symbols->arena, &symbol, sizeof symbol);
    *chain = (uintptr_t)symbols->latest;
    return true;
}

void ptx_scope_open(struct ptx_symbols *symbols)
{
    symbols->depth++;
}

void ptx_scope_close(struct ptx_symbols *symbols)
{
    struct ptx_symbol *symbol = symbols->latest;
    for (; symbol && symbol->depth == symbols->depth; symbol = symbol->declared_before)
        *ws_map_at(&symbols->of_function, key_of(symbol->name, symbol->is_range)) =
            (uintptr_t)symbol->shadowed;
    symbols->latest = symbol;
    if (--symbols->depth == 0)
        ws_map_free(&symbols->of_function);
}

void ptx_symbols_free(struct ptx_symbols *symbols)
{
    ws_map_free(&symbols->of_module);
    ws_map_free(&symbols->of_function);
    ws_arena_free(&symbols->arena);
}
