#include "frontend/symbols.h"

enum { LONGEST_NUMBER = 9 };

static uint64_t key_of(struct ptx_span name, bool is_range)
{
    return ptx_span_hash(name) + is_range;
}

/* A range in an inner scope hides only as many names as it has. */
static struct ptx_symbol *find(const struct ptx_symbols *symbols, struct ptx_span name, bool is_range,
                               uint32_t number)
{
    const uint64_t *chain = ws_map_find(&symbols->innermost, key_of(name, is_range));
    for (struct ptx_symbol *symbol = chain ? (void *)*chain : NULL; symbol; symbol = symbol->shadowed) {
        if (symbol->is_range == is_range && (!is_range || number < symbol->range) &&
            ptx_span_equals(symbol->name, name))
            return symbol;
    }
    return NULL;
}

struct ptx_symbol *ptx_lookup(const struct ptx_symbols *symbols, struct ptx_span name, uint32_t *number)
{
    struct ptx_symbol *exact = find(symbols, name, false, 0);
    uint32_t place = 0, weight = 1;
    *number = 0;
    /* The stem of a range may itself end in digits, so each split is tried. */
    for (int digits = 0; digits < LONGEST_NUMBER && name.length > 1; digits++, weight *= 10) {
        char last = name.text[--name.length];
        if (last < '0' || last > '9')
            break;
        place += (last - '0') * weight;
        char before = name.text[name.length - 1];
        bool is_padded = last == '0' && digits > 0 && before >= '0' && before <= '9';
        struct ptx_symbol *range = is_padded ? NULL : find(symbols, name, true, place);
        if (range && (!exact || range->depth > exact->depth)) {
            *number = place;
            return range;
        }
    }
    return exact;
}

bool ptx_declare(struct ptx_symbols *symbols, struct ptx_symbol symbol, struct ptx_fault *fault)
{
    uint32_t number;
    const struct ptx_symbol *rival =
        symbol.is_range ? find(symbols, symbol.name, true, 0) : ptx_lookup(symbols, symbol.name, &number);
    if (rival && rival->depth == symbols->depth) {
        /* Labels are declared ahead of their block's other names. */
        struct ptx_span later = rival->name.text > symbol.name.text ? rival->name : symbol.name;
        return PTX_INVALID(fault, later, "`%.*s` is already declared in this scope", PTX_SHOW(symbol.name));
    }
    if (symbol.is_range && symbol.range == 0)
        return true;
    uint64_t *chain = ws_map_at(&symbols->innermost, key_of(symbol.name, symbol.is_range));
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
        *ws_map_at(&symbols->innermost, key_of(symbol->name, symbol->is_range)) = (uintptr_t)symbol->shadowed;
    symbols->latest = symbol;
    symbols->depth--;
}

void ptx_symbols_free(struct ptx_symbols *symbols)
{
    ws_map_free(&symbols->innermost);
    ws_arena_free(&symbols->arena);
}
