#include "frontend/constant.h"

static bool evaluate(const struct ptx_node *node, unsigned depth, struct ptx_value *value,
                     struct ptx_fault *fault);

static struct ptx_value integer_value(uint64_t bits, bool is_unsigned)
{
    return (struct ptx_value){.kind = is_unsigned ? PTX_NODE_UNSIGNED : PTX_NODE_SIGNED, .bits = bits};
}

static struct ptx_value float_value(double number)
{
    struct ptx_value value = {.kind = PTX_NODE_F64};
    memcpy(&value.bits, &number, sizeof number);
    return value;
}

static double as_double(struct ptx_value value)
{
    union {
        uint64_t bits;
        double wide;
        float narrow;
    } number = {value.bits};
    return value.kind == PTX_NODE_F32 ? number.narrow : number.wide;
}

static uint32_t as_f32_bits(struct ptx_value value)
{
    union {
        float narrow;
        uint32_t bits;
    } number = {(float)as_double(value)};
    return value.kind == PTX_NODE_F32 ? value.bits : number.bits;
}

static bool check_is_number(const struct ptx_node *node, struct ptx_value value, struct ptx_fault *fault)
{
    return !value.base ||
           PTX_INVALID(fault, node->span, "expected a constant, but found `%.*s`", PTX_SHOW(node->span));
}

static bool check_is_integer(const struct ptx_node *node, struct ptx_value value, struct ptx_fault *fault)
{
    return (!value.base && !ptx_value_is_float(value)) ||
           PTX_INVALID(fault, node->span, "expected an integer constant, but found `%.*s`",
                       PTX_SHOW(node->span));
}

static bool apply_unary(const struct ptx_node *node, struct ptx_value *value, struct ptx_fault *fault)
{
    bool is_sign = node->operation == '+' || node->operation == '-';
    if (!(is_sign ? check_is_number : check_is_integer)(node->children, *value, fault))
        return false;
    if (node->operation == '-' && ptx_value_is_float(*value))
        value->bits ^= UINT64_C(1) << (value->kind == PTX_NODE_F32 ? 31 : 63);
    else if (node->operation == '-')
        value->bits = -value->bits;
    else if (node->operation == '!')
        *value = integer_value(!value->bits, false);
    else if (node->operation == '~')
        *value = integer_value(~value->bits, true);
    return true;
}

/* Returns false if the operation is not a comparison. */
static bool compare(int operation, bool less, bool equal, bool greater, struct ptx_value *result)
{
    const struct {
        int operation;
        bool holds;
    } comparisons[] = {{'<', less},        {PTX_AT_MOST, less || equal},
                       {'>', greater},     {PTX_AT_LEAST, greater || equal},
                       {PTX_EQUAL, equal}, {PTX_UNEQUAL, !equal}};
    for (size_t i = 0; i < ARRAY_LEN(comparisons); i++) {
        if (comparisons[i].operation == operation) {
            *result = integer_value(comparisons[i].holds, false);
            return true;
        }
    }
    return false;
}

/* Returns false if the operation is only for integers. */
static bool combine_floats(int operation, double a, double b, struct ptx_value *result)
{
    switch (operation) {
    case '+':
        *result = float_value(a + b);
        return true;
    case '-':
        *result = float_value(a - b);
        return true;
    case '*':
        *result = float_value(a * b);
        return true;
    case '/':
        *result = float_value(a / b);
        return true;
    default:
        return compare(operation, (a < b), a == b, (a > b), result);
    }
}

/* The most negative number divided by -1 wraps, where C would trap. */
static uint64_t divide(uint64_t a, uint64_t b, bool is_unsigned)
{
    if (is_unsigned)
        return a / b;
    return b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
}

/* PTX ISA, "Integer Constant Expression Evaluation". It does not define a shift by 64 or more, and ptxas
 * wraps the count. */
static struct ptx_value combine_integers(int operation, struct ptx_value left, struct ptx_value right)
{
    uint64_t a = left.bits, b = right.bits;
    bool left_unsigned = left.kind == PTX_NODE_UNSIGNED;
    bool is_unsigned = left_unsigned || right.kind == PTX_NODE_UNSIGNED;
    switch (operation) {
    case '+':
        return integer_value(a + b, is_unsigned);
    case '-':
        return integer_value(a - b, is_unsigned);
    case '*':
        return integer_value(a * b, is_unsigned);
    case '/':
        return integer_value(divide(a, b, is_unsigned), is_unsigned);
    case '%':
        return integer_value(a % b, false);
    case '&':
        return integer_value(a & b, is_unsigned);
    case '|':
        return integer_value(a | b, is_unsigned);
    case '^':
        return integer_value(a ^ b, is_unsigned);
    case PTX_SHIFT_LEFT:
        return integer_value(a << b % 64, left_unsigned);
    case PTX_SHIFT_RIGHT:
        return integer_value(left_unsigned ? a >> b % 64 : (uint64_t)((int64_t)a >> b % 64), left_unsigned);
    case PTX_BOTH:
        return integer_value(a && b, false);
    case PTX_EITHER:
        return integer_value(a || b, false);
    default: {
        bool less = is_unsigned ? a < b : (int64_t)a < (int64_t)b;
        compare(operation, less, a == b, !less && a != b, &left);
        return left;
    }
    }
}

static bool apply_binary(const struct ptx_node *node, struct ptx_value *left, struct ptx_value right,
                         struct ptx_fault *fault)
{
    const struct ptx_node *first = node->children, *second = first->next;
    int operation = node->operation;
    if (ptx_value_is_float(*left) && ptx_value_is_float(right) &&
        combine_floats(operation, as_double(*left), as_double(right), left))
        return true;
    if (!check_is_integer(second, right, fault))
        return false;
    if (left->base && (operation == '+' || operation == '-')) {
        left->bits += operation == '+' ? right.bits : -right.bits;
        return true;
    }
    if (!check_is_integer(first, *left, fault))
        return false;
    if ((operation == '/' || operation == '%') && right.bits == 0)
        return PTX_INVALID(fault, second->span, "division by zero in a constant expression");
    *left = combine_integers(operation, *left, right);
    return true;
}

static bool evaluate_integer(const struct ptx_node *node, unsigned depth, struct ptx_value *value,
                             struct ptx_fault *fault)
{
    return evaluate(node, depth, value, fault) && check_is_integer(node, *value, fault);
}

static bool evaluate_conditional(const struct ptx_node *node, unsigned depth, struct ptx_value *value,
                                 struct ptx_fault *fault)
{
    const struct ptx_node *test = node->children, *if_true = test->next, *if_false = if_true->next;
    struct ptx_value condition, yes, no;
    if (!evaluate_integer(test, depth, &condition, fault) || !evaluate(if_true, depth, &yes, fault) ||
        !evaluate(if_false, depth, &no, fault) || !check_is_number(if_true, yes, fault) ||
        !check_is_number(if_false, no, fault))
        return false;
    if (ptx_value_is_float(yes) != ptx_value_is_float(no))
        return PTX_INVALID(fault, if_false->span, "the sides of `?:` must both be integers or both floats");
    *value = condition.bits ? yes : no;
    if (yes.kind == PTX_NODE_UNSIGNED || no.kind == PTX_NODE_UNSIGNED)
        value->kind = PTX_NODE_UNSIGNED;
    return true;
}

static bool evaluate_cast(const struct ptx_node *node, unsigned depth, struct ptx_value *value,
                          struct ptx_fault *fault)
{
    struct ptx_span type = node->children->span;
    if (!ptx_span_is(type, ".u64") && !ptx_span_is(type, ".s64"))
        return PTX_INVALID(fault, type, "a cast must be to `.s64` or `.u64`");
    if (!evaluate_integer(node->children->next, depth, value, fault))
        return false;
    *value = integer_value(value->bits, ptx_span_is(type, ".u64"));
    return true;
}

static bool evaluate_element(const struct ptx_node *node, unsigned depth, struct ptx_value *value,
                             struct ptx_fault *fault)
{
    struct ptx_value index;
    if (!evaluate(node->children->next, depth, &index, fault))
        return false;
    if (index.base)
        return PTX_UNSUPPORTED(fault, node->span, "an array index that is not constant is not supported");
    *value = (struct ptx_value){.base = node->children, .element = index.bits};
    return check_is_integer(node->children->next, index, fault);
}

static bool evaluate_generic(const struct ptx_node *node, unsigned depth, struct ptx_value *value,
                             struct ptx_fault *fault)
{
    struct ptx_span function = node->children->span;
    if (!ptx_span_is(function, "generic"))
        return PTX_INVALID(fault, function, "expected `generic`, but found `%.*s`", PTX_SHOW(function));
    if (!evaluate(node->children->next, depth, value, fault))
        return false;
    value->is_generic = true;
    return value->base || PTX_INVALID(fault, node->span, "`generic` takes the name of a variable");
}

static bool evaluate(const struct ptx_node *node, unsigned depth, struct ptx_value *value,
                     struct ptx_fault *fault)
{
    const struct ptx_node *first = node->children;
    struct ptx_value second;
    if (++depth > PTX_MAX_NESTING)
        return PTX_OVER_LIMIT(fault, node->span, "this is nested more than %d deep", PTX_MAX_NESTING);
    switch (node->kind) {
    case PTX_NODE_SIGNED:
    case PTX_NODE_UNSIGNED:
    case PTX_NODE_F32:
    case PTX_NODE_F64:
        *value = (struct ptx_value){.kind = node->kind, .bits = node->bits};
        return true;
    case PTX_NODE_NAME:
        *value = ptx_span_is(node->span, "WARP_SZ") ? integer_value(WS_WARP_SIZE, false)
                                                    : (struct ptx_value){.base = node};
        return true;
    case PTX_NODE_UNARY:
        return evaluate(first, depth, value, fault) && apply_unary(node, value, fault);
    case PTX_NODE_BINARY:
        return evaluate(first, depth, value, fault) && evaluate(first->next, depth, &second, fault) &&
               apply_binary(node, value, second, fault);
    case PTX_NODE_CONDITIONAL:
        return evaluate_conditional(node, depth, value, fault);
    case PTX_NODE_CAST:
        return evaluate_cast(node, depth, value, fault);
    case PTX_NODE_ELEMENT:
        return evaluate_element(node, depth, value, fault);
    case PTX_NODE_APPLICATION:
        return evaluate_generic(node, depth, value, fault);
    default:
        if (node->kind == PTX_NODE_PARENTHESES && first && !first->next)
            return evaluate(first, depth, value, fault);
        return PTX_INVALID(fault, node->span, "expected a single value, but found `%.*s`",
                           PTX_SHOW(node->span));
    }
}

bool ptx_evaluate(const struct ptx_node *node, struct ptx_value *value, struct ptx_fault *fault)
{
    return evaluate(node, 0, value, fault);
}

bool ptx_evaluate_integer(const struct ptx_node *node, uint64_t *integer, struct ptx_fault *fault)
{
    struct ptx_value value;
    if (!evaluate_integer(node, 0, &value, fault))
        return false;
    *integer = value.bits;
    return true;
}

bool ptx_value_as_type(struct ptx_value value, enum ptx_type type, uint64_t *bits)
{
    if (!ptx_value_is_float(value)) {
        *bits = type == PTX_PRED ? value.bits != 0 : value.bits & ws_bit_mask(ptx_type_bits(type));
        return ptx_type_info(type)->class != PTX_FLOAT;
    }
    bool is_narrow = value.kind == PTX_NODE_F32;
    if (type == PTX_F32 || (type == PTX_B32 && is_narrow))
        *bits = as_f32_bits(value);
    else if (type == PTX_F64 || (type == PTX_B64 && !is_narrow))
        *bits = value.bits; /* ptxas does not convert a `0f` constant to f64: it keeps the bits. */
    else
        return false;
    return true;
}
