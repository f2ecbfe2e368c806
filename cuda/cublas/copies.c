/* cublasSetVector and its kin, which are copies of the runtime's. */
#include "cuda/core/transfers.h"
#include "cuda/cublas/calls.h"

static const char *copy_error_name(enum cuda_error error)
{
    (void)error;
    return "CUBLAS_STATUS_MAPPING_ERROR";
}

/* The pitches and the width are in elements. */
static enum cuda_error copy(struct ws_call *call, const struct ws_blas_arguments *given,
                            struct ws_transfer_side from, struct ws_transfer_side to, struct ws_extent extent)
{
    WS_TRY(ws_check_blas_size(call, "n", given->n, 0));
    WS_TRY(ws_check_blas_size(call, "lda", given->lda, given->m));
    WS_TRY(ws_check_blas_size(call, "ldb", given->ldb, given->m));
    from.pitch *= given->element_bytes;
    to.pitch *= given->element_bytes;
    extent.width *= given->element_bytes;
    (given->variant ? &to : &from)->must_be_allocated = true;
    struct ws_transfer transfer = {to, from, extent, given->stream, .is_async = given->has_stream};
    return ws_copy_memory(call, &transfer);
}

/* The real library leaves most mistakes to the runtime's copy, and has one status for all its failures. */
static enum cuda_error move(struct ws_call *call, const struct ws_blas_arguments *given,
                            struct ws_transfer_side from, struct ws_transfer_side to, struct ws_extent extent)
{
    static const struct ws_library_terms terms = {"cublas", copy_error_name};
    WS_TRY(ws_check_blas_size(call, "elemSize", given->element_bytes, 1));
    call->library = &terms;
    return given->n && copy(call, given, from, to, extent) ? cudaErrorMapBufferObjectFailed : cudaSuccess;
}

enum cuda_error ws_blas_move_vector(struct ws_call *call, const struct ws_blas_arguments *given)
{
    WS_TRY(ws_check_blas_size(call, "incx", given->incx, 1));
    WS_TRY(ws_check_blas_size(call, "incy", given->incy, 1));
    /* Adjacent elements make one row, which is much faster to copy and to check. */
    size_t width = given->incx == 1 && given->incy == 1 ? WS_MAX(given->n, 1) : 1;
    return move(call, given, (struct ws_transfer_side){given->x, .pitch = width * given->incx},
                (struct ws_transfer_side){given->y, .pitch = width * given->incy},
                (struct ws_extent){width, given->n / width, 1});
}

enum cuda_error ws_blas_move_matrix(struct ws_call *call, const struct ws_blas_arguments *given)
{
    WS_TRY(ws_check_blas_size(call, "rows", given->m, 0));
    WS_TRY(ws_check_blas_size(call, "cols", given->n, 0));
    WS_TRY(ws_check_blas_size(call, "lda", given->lda, 1));
    WS_TRY(ws_check_blas_size(call, "ldb", given->ldb, 1));
    return move(call, given, (struct ws_transfer_side){given->a, .pitch = given->lda},
                (struct ws_transfer_side){given->b, .pitch = given->ldb},
                (struct ws_extent){given->m, given->n, 1});
}
