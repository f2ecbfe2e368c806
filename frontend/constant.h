/* Constant expressions (PTX ISA, "Constant Expressions"), and the addresses that are built from them. */
#ifndef WS_FRONTEND_CONSTANT_H
#define WS_FRONTEND_CONSTANT_H

#include "frontend/syntax.h"
#include "frontend/types.h"

/* A number, or `base[element] + number`. What the base names is left to the caller. */
struct ptx_value {
    enum ptx_node_kind kind; /* One of the four kinds of literal. */
    uint64_t bits;
    const struct ptx_node *base; /* A name, or NULL. */
    uint64_t element;
    bool is_generic; /* The base is wrapped in generic(). */
};

bool ptx_evaluate(const struct ptx_node *node, struct ptx_value *value, struct ptx_fault *fault);
bool ptx_evaluate_integer(const struct ptx_node *node, uint64_t *integer, struct ptx_fault *fault);

/* The bits that a number has as `type`. Returns false if it is not a constant of that type. */
bool ptx_value_as_type(struct ptx_value value, enum ptx_type type, uint64_t *bits);

static inline bool ptx_value_is_float(struct ptx_value value)
{
    return value.kind == PTX_NODE_F32 || value.kind == PTX_NODE_F64;
}

#endif
