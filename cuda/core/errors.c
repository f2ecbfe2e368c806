#include "cuda/core/errors.h"

#include "base/util.h"

static const struct description {
    enum cuda_error error;
    const char *name, *text;
} descriptions[] = {
#define CODE(number, name, text) {number, "cuda" #name, text},
#include "cuda/core/errors.def"
#undef CODE
};

static const struct description *describe(enum cuda_error error)
{
    static const struct description unknown = {0, "unrecognized error code", "unrecognized error code"};
    for (size_t i = 0; i < ARRAY_LEN(descriptions); i++) {
        if (descriptions[i].error == error)
            return &descriptions[i];
    }
    return &unknown;
}

const char *ws_cuda_error_name(enum cuda_error error)
{
    return describe(error)->name;
}

const char *ws_cuda_error_text(enum cuda_error error)
{
    return describe(error)->text;
}
