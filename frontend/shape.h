/* What the words and brackets of a declaration mean. */
#ifndef WS_FRONTEND_SHAPE_H
#define WS_FRONTEND_SHAPE_H

#include "frontend/syntax.h"
#include "frontend/types.h"

enum ptx_linkage { PTX_FILE_LOCAL, PTX_EXTERN, PTX_WEAK, PTX_COMMON, PTX_VISIBLE };

enum ptx_storage {
    PTX_IN_MEMORY,
    PTX_IN_REGISTER,
    PTX_OPAQUE, /* A texture, sampler or surface. */
};

enum { PTX_MAX_DIMENSIONS = 16 };

struct ptx_shape {
    enum ptx_linkage linkage;
    enum ptx_storage storage;
    enum ptx_space space;
    enum ptx_type type;
    uint32_t vector; /* 1 for a scalar. */
    uint32_t alignment;
    bool is_managed;
    uint32_t dimension_count;
    uint64_t dimensions[PTX_MAX_DIMENSIONS]; /* The first is 0 if it is left out. */
    uint64_t size;                           /* In bytes. */
};

#define PTX_LARGEST_VARIABLE (UINT64_C(1) << 40)

bool ptx_shape_of(const struct ptx_declaration *declaration, struct ptx_shape *shape,
                  struct ptx_fault *fault);
bool ptx_linkage_of(const struct ptx_signature *signature, enum ptx_linkage *linkage,
                    struct ptx_fault *fault);

/* Of one element of an array, which may be a vector. */
static inline uint32_t ptx_element_bytes(const struct ptx_shape *shape)
{
    return (ptx_type_bits(shape->type) + 7) / 8 * shape->vector;
}

/* From its name without the dot; PTX_NONE if there is no such type. */
enum ptx_type ptx_find_type(struct ptx_span name);
const char *ptx_space_name(enum ptx_space space);

#endif
