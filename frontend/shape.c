#include "frontend/shape.h"

#include "frontend/constant.h"

enum { LARGEST_ALIGNMENT = 1 << 20, MOST_SPECIFIERS = 32 };

/* A declaration gives each of these at most once. */
enum property { LINKAGE, SPACE, TYPE, VECTOR, PROPERTY_COUNT };

static const struct specifier {
    const char *word;
    enum property property;
    uint32_t value;
    enum ptx_storage storage;
} specifiers[] = {
    {".extern", LINKAGE, PTX_EXTERN, PTX_IN_MEMORY},
    {".weak", LINKAGE, PTX_WEAK, PTX_IN_MEMORY},
    {".common", LINKAGE, PTX_COMMON, PTX_IN_MEMORY},
    {".visible", LINKAGE, PTX_VISIBLE, PTX_IN_MEMORY},
    {".reg", SPACE, PTX_GENERIC, PTX_IN_REGISTER},
    {".global", SPACE, PTX_GLOBAL, PTX_IN_MEMORY},
    {".const", SPACE, PTX_CONST, PTX_IN_MEMORY},
    {".shared", SPACE, PTX_SHARED, PTX_IN_MEMORY},
    {".local", SPACE, PTX_LOCAL, PTX_IN_MEMORY},
    {".param", SPACE, PTX_PARAM, PTX_IN_MEMORY},
    {".tex", SPACE, PTX_GLOBAL, PTX_OPAQUE},
    {".texref", TYPE, PTX_B64, PTX_OPAQUE},
    {".samplerref", TYPE, PTX_B64, PTX_OPAQUE},
    {".surfref", TYPE, PTX_B64, PTX_OPAQUE},
    {".v2", VECTOR, 2, PTX_IN_MEMORY},
    {".v4", VECTOR, 4, PTX_IN_MEMORY},
    {".v8", VECTOR, 8, PTX_IN_MEMORY},
};

struct reading {
    const struct ptx_node *given[PROPERTY_COUNT];
    uint32_t values[PROPERTY_COUNT];
    bool after_ptr;
};

enum ptx_type ptx_find_type(struct ptx_span name)
{
    for (enum ptx_type type = PTX_NONE + 1; type < PTX_TYPE_COUNT; type++) {
        if (ptx_span_is(name, ptx_type_info(type)->name))
            return type;
    }
    return PTX_NONE;
}

const char *ptx_space_name(enum ptx_space space)
{
    static const char *const names[] = {
        [PTX_GENERIC] = "generic", [PTX_GLOBAL] = "global", [PTX_CONST] = "const",
        [PTX_SHARED] = "shared",   [PTX_LOCAL] = "local",   [PTX_PARAM] = "param",
    };
    return names[space];
}

static bool find_specifier(struct ptx_span word, struct specifier *found)
{
    for (size_t i = 0; i < ARRAY_LEN(specifiers); i++) {
        if (ptx_span_is(word, specifiers[i].word)) {
            *found = specifiers[i];
            return true;
        }
    }
    *found = (struct specifier){.property = TYPE, .value = ptx_find_type(ptx_span_after(word, 1))};
    return found->value != PTX_NONE;
}

static bool read_alignment(const struct ptx_node *number, struct ptx_shape *shape, struct ptx_fault *fault)
{
    if (__builtin_popcountll(number->bits) != 1)
        return PTX_INVALID(fault, number->span, "an alignment must be a power of two");
    if (number->bits > LARGEST_ALIGNMENT)
        return PTX_OVER_LIMIT(fault, number->span, "the largest alignment is %d", LARGEST_ALIGNMENT);
    shape->alignment = WS_MAX(shape->alignment, number->bits);
    return true;
}

static bool read_attributes(const struct ptx_node *list, struct ptx_shape *shape, struct ptx_fault *fault)
{
    for (; list; list = list->next) {
        if (ptx_span_is(list->span, ".managed"))
            shape->is_managed = true;
        else if (!ptx_span_is(list->span, ".unified"))
            return PTX_INVALID(fault, list->span, "expected `.managed` or `.unified`, but found `%.*s`",
                               PTX_SHOW(list->span));
    }
    return true;
}

/* The space and alignment after `.ptr` describe what a parameter points to, which is only a hint. */
static bool read_word(const struct ptx_node *word, struct reading *reading, struct ptx_shape *shape,
                      struct ptx_fault *fault)
{
    if (ptx_span_is(word->span, ".align"))
        return reading->after_ptr || read_alignment(word->children, shape, fault);
    if (ptx_span_is(word->span, ".attribute"))
        return read_attributes(word->children, shape, fault);
    if (ptx_span_is(word->span, ".ptr"))
        return reading->after_ptr = true;
    struct specifier specifier;
    if (!find_specifier(word->span, &specifier))
        return PTX_INVALID(fault, word->span, "`%.*s` is not a directive, a state space or a type",
                           PTX_SHOW(word->span));
    if (reading->after_ptr && specifier.property == SPACE)
        return true;
    const struct ptx_node *earlier = reading->given[specifier.property];
    if (earlier)
        return PTX_INVALID(fault, word->span, "`%.*s` conflicts with `%.*s`", PTX_SHOW(word->span),
                           PTX_SHOW(earlier->span));
    reading->given[specifier.property] = word;
    reading->values[specifier.property] = specifier.value;
    shape->storage = WS_MAX(shape->storage, specifier.storage);
    return true;
}

static bool read_dimensions(const struct ptx_declaration *declaration, struct ptx_shape *shape,
                            struct ptx_fault *fault)
{
    uint64_t known_size = ptx_element_bytes(shape);
    for (const struct ptx_node *brackets = declaration->dimensions; brackets; brackets = brackets->next) {
        uint64_t length = 0;
        if (brackets->children && !ptx_evaluate_integer(brackets->children, &length, fault))
            return false;
        if (shape->dimension_count == PTX_MAX_DIMENSIONS)
            return PTX_OVER_LIMIT(fault, brackets->span, "an array may have at most %d dimensions",
                                  PTX_MAX_DIMENSIONS);
        if (length == 0 && shape->dimension_count > 0)
            return PTX_INVALID(fault, brackets->span, "only the first dimension of an array may be empty");
        if (length > PTX_LARGEST_VARIABLE / known_size)
            return PTX_OVER_LIMIT(fault, brackets->span, "`%.*s` is larger than the limit of 1 TiB",
                                  PTX_SHOW(declaration->name));
        known_size *= WS_MAX(length, 1);
        shape->dimensions[shape->dimension_count++] = length;
    }
    shape->size = shape->dimension_count && !shape->dimensions[0] ? 0 : known_size;
    return true;
}

static bool check_combination(const struct ptx_declaration *declaration, const struct ptx_shape *shape,
                              struct ptx_fault *fault)
{
    struct ptx_span name = declaration->name;
    bool is_register = shape->storage == PTX_IN_REGISTER;
    if (memchr(name.text, '.', name.length))
        return PTX_INVALID(fault, name, "a name cannot contain a dot");
    if (shape->type == PTX_PRED && !is_register)
        return PTX_INVALID(fault, name, "a predicate must be declared with `.reg`");
    if (is_register && shape->dimension_count)
        return PTX_UNSUPPORTED(fault, name, "arrays of registers are not supported");
    if (declaration->initializer && shape->space != PTX_GLOBAL && shape->space != PTX_CONST)
        return PTX_INVALID(fault, name, "only `.global` and `.const` variables can be initialised");
    if (declaration->initializer && shape->linkage == PTX_EXTERN)
        return PTX_INVALID(fault, name, "an `.extern` variable cannot be initialised");
    if (declaration->range && !is_register)
        return PTX_UNSUPPORTED(fault, name, "a range of names is supported only for registers");
    return true;
}

bool ptx_shape_of(const struct ptx_declaration *declaration, struct ptx_shape *shape, struct ptx_fault *fault)
{
    struct reading reading = {.values[VECTOR] = 1};
    *shape = (struct ptx_shape){0};
    uint32_t count = 0;
    for (const struct ptx_node *word = declaration->specifiers; word; word = word->next) {
        if (++count > MOST_SPECIFIERS)
            return PTX_OVER_LIMIT(fault, word->span, "a declaration may have at most %d directives",
                                  MOST_SPECIFIERS);
        if (!read_word(word, &reading, shape, fault))
            return false;
    }
    if (!reading.given[SPACE])
        return PTX_INVALID(fault, declaration->name,
                           "`%.*s` needs a state space, such as `.reg` or `.global`",
                           PTX_SHOW(declaration->name));
    if (!reading.given[TYPE])
        return PTX_INVALID(fault, declaration->name, "`%.*s` needs a type, such as `.b32`",
                           PTX_SHOW(declaration->name));
    shape->linkage = reading.values[LINKAGE];
    shape->space = reading.values[SPACE];
    shape->type = reading.values[TYPE];
    shape->vector = reading.values[VECTOR];
    shape->alignment = WS_MAX(shape->alignment, ptx_element_bytes(shape));
    return read_dimensions(declaration, shape, fault) && check_combination(declaration, shape, fault);
}

bool ptx_linkage_of(const struct ptx_signature *signature, enum ptx_linkage *linkage, struct ptx_fault *fault)
{
    *linkage = PTX_FILE_LOCAL;
    for (const struct ptx_node *word = signature->specifiers; word; word = word->next) {
        struct specifier specifier;
        if (!find_specifier(word->span, &specifier) || specifier.property != LINKAGE)
            return PTX_INVALID(fault, word->span,
                               "expected `.visible`, `.extern` or `.weak`, but found `%.*s`",
                               PTX_SHOW(word->span));
        *linkage = specifier.value;
    }
    return true;
}
