/* The layout of a function's frame. A zeroed struct is an empty one.
 *
 * First come the variables that live as long as the call: the .local ones, each between gaps, and the .param
 * ones of the outermost scope. The .param variables of inner scopes follow, and there siblings share bytes,
 * since a compiler opens one scope for every call. */
#ifndef WS_FRONTEND_FRAME_H
#define WS_FRONTEND_FRAME_H

#include "base/vec.h"
#include "frontend/module.h"

#define PTX_LARGEST_FRAME (UINT32_C(1) << 30)

/* Offsets from the start of the part that scopes share. */
struct ptx_frame_scope {
    uint64_t top;  /* The end of the variables that are in scope. */
    uint64_t peak; /* The end of all that this scope, or one inside it, has used. */
};

struct ptx_frame {
    uint64_t lasting_bytes;
    struct ptx_frame_scope scope;
    uint32_t depth;
    uint32_t shared_alignment;
    WS_VEC(uint32_t) sharing; /* The variables whose offsets still lack the start of their part. */
};

/* Returns what ptx_frame_close_scope needs. */
struct ptx_frame_scope ptx_frame_open_scope(struct ptx_frame *frame);
void ptx_frame_close_scope(struct ptx_frame *frame, struct ptx_frame_scope outer);

/* Gives `variables[index]` its offset. Returns false if the frame grows beyond the limit. */
bool ptx_frame_place(struct ptx_frame *frame, struct ptx_variable *variables, uint32_t index);

/* Settles the offsets, frees the frame and returns its size. */
uint32_t ptx_frame_finish(struct ptx_frame *frame, struct ptx_variable *variables);

#endif
