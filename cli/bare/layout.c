#include "cli/bare/layout.h"

#include <inttypes.h>

enum { POINTER_SIZE = 8 };

struct extent {
    uint64_t size, alignment;
};

static struct extent extent_of(const struct ws_given_value *value, bool all_inline)
{
    if (value->kind == WS_VALUE_NULL || (value->kind == WS_VALUE_ARRAY && !value->is_inline && !all_inline))
        return (struct extent){POINTER_SIZE, POINTER_SIZE};
    if (value->kind != WS_VALUE_STRUCT)
        return (struct extent){ws_array_size(&value->array), value->array.type->size};
    struct extent whole = {0, 1};
    for (const struct ws_given_value *field = value->first_field; field; field = field->next_field) {
        struct extent part = extent_of(field, all_inline);
        whole.size = ws_align_up(whole.size, part.alignment) + part.size;
        whole.alignment = WS_MAX(whole.alignment, part.alignment);
    }
    /* In C++, even an empty struct takes a byte. */
    return (struct extent){ws_align_up(WS_MAX(whole.size, 1), whole.alignment), whole.alignment};
}

uint64_t ws_value_size(const struct ws_given_value *value)
{
    return extent_of(value, false).size;
}

uint64_t ws_field_offset(const struct ws_given_value *field, uint64_t end)
{
    return ws_align_up(end, extent_of(field, false).alignment);
}

static void make_inline(struct ws_given_value *value)
{
    value->is_inline = true;
    for (struct ws_given_value *field = value->first_field; field; field = field->next_field)
        make_inline(field);
}

/* Equal sizes do not make an integer a float. Bit types take either. */
static enum ws_status check_class(const struct ws_given_value *value, const struct ptx_variable *variable,
                                  struct ws_error *error)
{
    const struct ptx_type_info *declared = ptx_type_info(variable->type);
    bool is_number = value->kind == WS_VALUE_SCALAR || (value->kind == WS_VALUE_ARRAY && value->is_inline);
    enum ptx_type_class given = is_number ? value->array.type->class : PTX_UNSIGNED;
    if (value->kind == WS_VALUE_STRUCT || declared->class == PTX_BITS || given == PTX_BITS ||
        (given == PTX_FLOAT) == (declared->class == PTX_FLOAT))
        return WS_OK;
    return ws_fail(error, WS_BAD_INPUT, "it is %s, but the PTX declares %s",
                   is_number ? value->array.type->name : "a pointer", declared->name);
}

static enum ws_status refuse_size(const struct ws_given_value *value, const struct ptx_variable *variable,
                                  struct ws_error *error)
{
    uint64_t size = ws_value_size(value), inline_size = extent_of(value, true).size;
    if (size != inline_size && (variable->is_array || value->kind == WS_VALUE_STRUCT))
        return ws_fail(error, WS_BAD_INPUT,
                       "it takes %" PRIu64 " bytes in place or %" PRIu64
                       " through pointers, but the PTX declares %" PRIu64,
                       inline_size, size, variable->size);
    return ws_fail(error, WS_BAD_INPUT, "it %s %" PRIu64 " byte%s, but the PTX declares %" PRIu64,
                   value->kind == WS_VALUE_ARRAY && !value->is_inline ? "is a pointer of" : "takes", size,
                   ws_plural(size), variable->size);
}

/* Only a packed struct can hold a pointer there, and that is written with braces. */
static bool is_too_loose_for_pointer(const struct ptx_variable *variable)
{
    return variable->is_array && variable->alignment < POINTER_SIZE;
}

/* So that an array which is too long for eight bytes does not pass as a pointer. */
static void settle_lone_array(struct ws_given_value *value, const struct ptx_variable *variable)
{
    value->is_inline |= value->kind == WS_VALUE_ARRAY && is_too_loose_for_pointer(variable);
}

/* A struct that is aligned more strictly than its fields ends in padding. */
static bool fills(const struct ws_given_value *value, bool all_inline, const struct ptx_variable *parameter)
{
    uint64_t size = extent_of(value, all_inline).size;
    return ws_align_up(size, value->kind == WS_VALUE_STRUCT && parameter->is_array ? parameter->alignment
                                                                                   : 1) == parameter->size;
}

enum ws_status ws_fit_parameter(struct ws_given_value *value, const struct ptx_variable *parameter,
                                struct ws_error *error)
{
    settle_lone_array(value, parameter);
    if (parameter->is_array && (is_too_loose_for_pointer(parameter) || !fills(value, false, parameter)) &&
        fills(value, true, parameter))
        make_inline(value);
    if (!fills(value, false, parameter))
        return refuse_size(value, parameter, error);
    return check_class(value, parameter, error);
}

enum ws_status ws_fit_variable(struct ws_given_value *value, const struct ptx_variable *variable,
                               struct ws_error *error)
{
    settle_lone_array(value, variable);
    bool could_be_pointer = !variable->is_array && variable->size == POINTER_SIZE &&
                            ptx_type_info(variable->type)->class != PTX_FLOAT;
    if (!could_be_pointer && extent_of(value, true).size <= variable->size)
        make_inline(value);
    bool may_be_shorter = value->is_inline && variable->is_array;
    if (may_be_shorter ? ws_value_size(value) > variable->size : ws_value_size(value) != variable->size)
        return refuse_size(value, variable, error);
    return check_class(value, variable, error);
}

const struct ws_element_type *ws_declared_type(const struct ptx_variable *variable)
{
    static const char *const bit_types[] = {[1] = "b8", [2] = "b16", [4] = "b32", [8] = "b64"};
    const struct ptx_type_info *declared = ptx_type_info(variable->type);
    if (variable->is_array || variable->size > POINTER_SIZE || declared->class == PTX_BITS)
        return NULL;
    /* nvcc declares signed integers as unsigned too. */
    const char *name = declared->class == PTX_FLOAT ? declared->name : bit_types[variable->size];
    return name ? ws_element_type_named(name, strlen(name)) : NULL;
}
