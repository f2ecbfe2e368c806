#include "frontend/frame.h"

enum { LEAST_ALIGNMENT = 4 };

struct ptx_frame_scope ptx_frame_open_scope(struct ptx_frame *frame)
{
    struct ptx_frame_scope outer = frame->scope;
    frame->scope.peak = frame->scope.top;
    frame->depth++;
    return outer;
}

void ptx_frame_close_scope(struct ptx_frame *frame, struct ptx_frame_scope outer)
{
    frame->scope = (struct ptx_frame_scope){outer.top, WS_MAX(outer.peak, frame->scope.peak)};
    frame->depth--;
}

bool ptx_frame_place(struct ptx_frame *frame, struct ptx_variable *variables, uint32_t index)
{
    struct ptx_variable *variable = &variables[index];
    uint32_t alignment = WS_MAX(variable->alignment, LEAST_ALIGNMENT);
    if (variable->space == PTX_PARAM && frame->depth > 0) {
        /* Above the peak, not the top: a loop may run an earlier inner scope again while this one lives. */
        variable->offset = ws_align_up(frame->scope.peak, alignment);
        frame->scope.top = frame->scope.peak = variable->offset + variable->size;
        frame->shared_alignment = WS_MAX(frame->shared_alignment, alignment);
        WS_VEC_PUSH(&frame->sharing, index);
    } else {
        uint32_t gap = variable->space == PTX_LOCAL ? PTX_LOCAL_GAP : 0;
        variable->offset = ws_align_up(frame->lasting_bytes + gap, alignment);
        frame->lasting_bytes = variable->offset + variable->size + gap;
    }
    return frame->lasting_bytes + frame->scope.peak <= PTX_LARGEST_FRAME;
}

uint32_t ptx_frame_finish(struct ptx_frame *frame, struct ptx_variable *variables)
{
    uint64_t start = ws_align_up(frame->lasting_bytes, WS_MAX(frame->shared_alignment, LEAST_ALIGNMENT));
    WS_VEC_EACH (index, &frame->sharing)
        variables[*index].offset += start;
    WS_VEC_FREE(&frame->sharing);
    return ws_align_up(start + frame->scope.peak, LEAST_ALIGNMENT);
}
