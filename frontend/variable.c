/* Variables, their addresses and their initial bytes (PTX ISA, "Initializers"). */
#include "frontend/loader.h"

#define LARGEST_RANGE (UINT32_C(1) << 29)
#define MOST_INITIAL_BYTES (UINT64_C(256) << 20) /* In a whole module. */

struct initializer {
    struct ptx_loader *loader;
    enum ptx_type type;
    uint64_t lengths[PTX_MAX_DIMENSIONS + 1]; /* A vector is one more dimension. */
    uint32_t rank;
    WS_VEC(uint8_t) bytes;
    WS_VEC(struct ptx_relocation) relocations;
};

bool ptx_symbol_for(const struct ptx_declaration *declaration, const struct ptx_shape *shape,
                    struct ptx_symbol *symbol, struct ptx_fault *fault)
{
    static const enum ptx_symbol_kind kinds[] = {
        [PTX_IN_MEMORY] = PTX_SYMBOL_VARIABLE,
        [PTX_IN_REGISTER] = PTX_SYMBOL_REGISTER,
        [PTX_OPAQUE] = PTX_SYMBOL_UNBUILT,
    };
    const struct ptx_node *range = declaration->range;
    if (range && range->bits > LARGEST_RANGE)
        return PTX_OVER_LIMIT(fault, range->span, "a range may have at most %u registers", LARGEST_RANGE);
    *symbol = (struct ptx_symbol){.kind = kinds[shape->storage],
                                  .name = declaration->name,
                                  .is_range = range != NULL,
                                  .range = range ? range->bits : 0,
                                  .type = shape->type,
                                  .vector = shape->vector};
    return true;
}

bool ptx_address_of(struct ptx_loader *loader, const struct ptx_symbol *symbol, const struct ptx_value *value,
                    struct ptx_operand *operand)
{
    struct ptx_span name = value->base->span;
    *operand = (struct ptx_operand){.type = loader->module->address_bits == 32 ? PTX_U32 : PTX_U64};
    if (symbol->kind == PTX_SYMBOL_VARIABLE) {
        operand->kind = PTX_OPERAND_VARIABLE;
        operand->index = symbol->index;
        operand->value = value->element * (ptx_type_bits(symbol->type) / 8 * symbol->vector) + value->bits;
        return true;
    }
    if (symbol->kind == PTX_SYMBOL_FUNCTION && !value->element && !value->bits) {
        operand->kind = PTX_OPERAND_FUNCTION;
        operand->index = ptx_aliased_function(loader, symbol->index);
        return true;
    }
    if (symbol->kind == PTX_SYMBOL_UNBUILT)
        return PTX_UNSUPPORTED(&loader->fault, name,
                               "`%.*s` is a texture, a surface or per-thread memory at module scope, "
                               "which are not supported yet",
                               PTX_SHOW(name));
    if (symbol->kind == PTX_SYMBOL_LABEL)
        return PTX_UNSUPPORTED(&loader->fault, name,
                               "taking the address of the label `%.*s` is not supported", PTX_SHOW(name));
    return PTX_INVALID(&loader->fault, name, "expected a variable, but found `%.*s`", PTX_SHOW(name));
}

static bool write_bytes(struct initializer *initializer, const struct ptx_node *node, uint64_t offset,
                        uint64_t bits)
{
    struct ptx_loader *loader = initializer->loader;
    uint64_t size = (ptx_type_bits(initializer->type) + 7) / 8, end = offset + size;
    uint64_t growth = end - initializer->bytes.count; /* Elements come in rising order. */
    if ((loader->initial_bytes += growth) > MOST_INITIAL_BYTES)
        return PTX_OVER_LIMIT(&loader->fault, node->span, "initialisers may cover at most 256 MiB");
    WS_VEC_RESERVE(&initializer->bytes, end);
    memset(initializer->bytes.items + initializer->bytes.count, 0, growth);
    memcpy(initializer->bytes.items + offset, &bits, WS_MIN(size, sizeof bits));
    initializer->bytes.count = end;
    return true;
}

static bool add_relocation(struct initializer *initializer, const struct ptx_value *value,
                           struct ptx_relocation relocation)
{
    struct ptx_loader *loader = initializer->loader;
    struct ptx_span name = value->base->span;
    uint32_t number;
    const struct ptx_symbol *symbol = ptx_lookup(&loader->unit->symbols, name, &number);
    if (!symbol)
        return PTX_INVALID(&loader->fault, name, "`%.*s` is not declared", PTX_SHOW(name));
    if (!ptx_address_of(loader, symbol, value, &relocation.target))
        return false;
    relocation.generic = value->is_generic;
    WS_VEC_PUSH(&initializer->relocations, relocation);
    return true;
}

/* In an initialiser, ptxas takes a float of either size for `.b32` or `.b64`. */
static enum ptx_type type_for_constant(enum ptx_type type, struct ptx_value value)
{
    if (!ptx_value_is_float(value))
        return type;
    return type == PTX_B32 ? PTX_F32 : type == PTX_B64 ? PTX_F64 : type;
}

/* `0xff00(x)` is the second byte of x. */
static bool write_scalar(struct initializer *initializer, const struct ptx_node *node, uint64_t offset)
{
    struct ptx_fault *fault = &initializer->loader->fault;
    const struct ptx_type_info *type = ptx_type_info(initializer->type);
    struct ptx_relocation part = {.offset = offset, .size = type->bits / 8};
    bool is_masked = node->kind == PTX_NODE_APPLICATION && node->children->kind != PTX_NODE_NAME;
    if (is_masked) {
        uint64_t mask = node->children->bits;
        part.size = 1;
        part.shift = mask ? __builtin_ctzll(mask) : 0;
        if (part.shift % 8 || mask >> part.shift != UINT8_MAX)
            return PTX_INVALID(fault, node->span, "a mask must pick one whole byte, as `0xff00` does");
    }
    struct ptx_value value;
    uint64_t bits = 0;
    if (!ptx_evaluate(is_masked ? node->children->next : node, &value, fault))
        return false;
    if (value.base && (is_masked || (type->class != PTX_FLOAT && (type->bits == 32 || type->bits == 64))))
        return add_relocation(initializer, &value, part) && write_bytes(initializer, node, offset, 0);
    if (is_masked)
        value.bits = value.bits >> part.shift & UINT8_MAX;
    if (value.base || !ptx_value_as_type(value, type_for_constant(initializer->type, value), &bits))
        return PTX_INVALID(fault, node->span, "`%.*s` is not a constant of type `.%s`", PTX_SHOW(node->span),
                           type->name);
    return write_bytes(initializer, node, offset, bits);
}

/* `size` is that of what the node initialises, which has the dimensions from `level` on. */
static bool write_level(struct initializer *initializer, const struct ptx_node *node, uint32_t level,
                        uint64_t offset, uint64_t size)
{
    struct ptx_fault *fault = &initializer->loader->fault;
    if (level == initializer->rank)
        return write_scalar(initializer, node, offset);
    if (node->kind != PTX_NODE_BRACES)
        return PTX_INVALID(fault, node->span, "expected a list in braces, but found `%.*s`",
                           PTX_SHOW(node->span));
    uint64_t length = initializer->lengths[level], index = 0;
    for (const struct ptx_node *item = node->children; item; item = item->next, index++) {
        if (index == length)
            return PTX_INVALID(fault, item->span, "too many values: there is room for %llu",
                               (unsigned long long)length);
        if (!write_level(initializer, item, level + 1, offset + index * (size / length), size / length))
            return false;
    }
    return true;
}

/* An array whose first dimension is left out is as long as its initialiser. */
static bool measure(struct initializer *initializer, const struct ptx_node *node, uint64_t *size)
{
    if (initializer->rank > 0 && initializer->lengths[0] == 0)
        initializer->lengths[0] = ptx_node_count(node->children);
    *size = (ptx_type_bits(initializer->type) + 7) / 8;
    for (uint32_t level = 0; level < initializer->rank; level++) {
        if (__builtin_mul_overflow(*size, initializer->lengths[level], size) || *size > PTX_LARGEST_VARIABLE)
            return PTX_OVER_LIMIT(&initializer->loader->fault, node->span,
                                  "this array is larger than the limit of 1 TiB");
    }
    return true;
}

static bool initialize(struct ptx_loader *loader, struct ptx_variable *variable, const struct ptx_node *node,
                       const struct ptx_shape *shape)
{
    struct initializer initializer = {.loader = loader, .type = shape->type, .rank = shape->dimension_count};
    memcpy(initializer.lengths, shape->dimensions, sizeof shape->dimensions);
    if (shape->vector > 1)
        initializer.lengths[initializer.rank++] = shape->vector;
    bool written =
        measure(&initializer, node, &variable->size) && write_level(&initializer, node, 0, 0, variable->size);
    variable->initial = PTX_KEEP_VEC(loader, &initializer.bytes);
    variable->initial_size = initializer.bytes.count;
    variable->relocations = PTX_KEEP_VEC(loader, &initializer.relocations);
    variable->relocation_count = initializer.relocations.count;
    WS_VEC_FREE(&initializer.bytes);
    WS_VEC_FREE(&initializer.relocations);
    return written;
}

bool ptx_define_variable(struct ptx_loader *loader, uint32_t index, const struct ptx_declaration *declaration,
                         const struct ptx_shape *shape)
{
    struct ptx_variable *variable = &loader->variables.items[index];
    variable->space = shape->space;
    variable->type = shape->type;
    variable->size = shape->size;
    variable->alignment = shape->alignment;
    variable->is_array = shape->dimension_count > 0;
    variable->is_extern = shape->linkage == PTX_EXTERN;
    variable->is_managed = shape->is_managed;
    if (declaration->initializer)
        return initialize(loader, variable, declaration->initializer, shape);
    if (shape->size == 0 && !variable->is_extern && shape->space != PTX_PARAM)
        return PTX_INVALID(&loader->fault, declaration->name,
                           "the array `%.*s` needs a size, an initialiser or `.extern`",
                           PTX_SHOW(declaration->name));
    return true;
}
