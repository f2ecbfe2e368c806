/* Finds the memory that a job uses, and declares it to the checks. */
#include "cuda/cublas/job.h"

#include <stdlib.h>

#include "base/vec.h"

static uint64_t size_of(int64_t step)
{
    return step < 0 ? -(uint64_t)step : (uint64_t)step;
}

static const uint8_t *touch_one(struct ws_routine_run *run, const char *name, uint64_t address,
                                uint32_t bytes)
{
    return ws_routine_touch(
        run, (struct ws_touched){
                 .name = name, .span.address = address, .width = bytes, .height = 1, .alignment = bytes});
}

static bool read_scalar(struct ws_routine_run *run, const char *name, const struct ws_blas_type *type,
                        struct ws_blas_scalar *scalar)
{
    if (!scalar->address)
        return true;
    const uint8_t *bytes = touch_one(run, name, scalar->address, ws_element_bytes(type));
    if (bytes)
        scalar->value = ws_read_number(type, bytes);
    return bytes;
}

static bool read_scalars(struct ws_routine_run *run, struct ws_blas_job *job)
{
    if (!read_scalar(run, "alpha", job->scalar_type, &job->alpha) ||
        !read_scalar(run, "beta", job->scalar_type, &job->beta))
        return false;
    for (size_t i = 0; i < ARRAY_LEN(job->factor_scales); i++) {
        struct ws_blas_scalar scale = {{1, 0}, job->factor_scales[i]};
        if (!read_scalar(run, "scale", &ws_blas_types[CUDA_R_32F], &scale))
            return false;
        job->alpha.value.real *= scale.value.real;
    }
    return true;
}

/* As runs of adjacent elements. One of a matrix's two steps is 1, and only a vector's may be negative. */
static struct ws_touched runs_of(const struct ws_blas_view *view, uint64_t rows, uint64_t columns)
{
    uint64_t bytes = ws_element_bytes(view->type), along = size_of(view->row_step),
             across = size_of(view->column_step);
    rows = along ? rows : 1;
    columns = across ? columns : 1;
    struct ws_touched touch = {.name = view->name, .alignment = bytes};
    bool is_by_column = along == 1 && rows > 1;
    uint64_t length = is_by_column ? rows : across == 1 ? columns : 1;
    touch.height = is_by_column || (length == 1 && rows == 1) ? columns : rows;
    touch.width = ws_saturating_product(length, bytes);
    touch.span.pitch = ws_saturating_product(is_by_column || rows == 1 ? across : along, bytes);
    return touch;
}

/* Gives the view the bytes of one matrix. */
static bool locate(struct ws_routine_run *run, struct ws_blas_view *view, int64_t batch, int64_t rows,
                   int64_t columns, bool writes)
{
    if (!view->name || view->is_on_host) {
        view->bytes = view->name ? (uint8_t *)(uintptr_t)view->address : NULL;
        return true;
    }
    uint64_t bytes = ws_element_bytes(view->type), first = view->address + batch * bytes * view->batch_step;
    if (view->is_listed) {
        const uint8_t *item = touch_one(run, view->name, view->address + batch * sizeof first, sizeof first);
        if (!item)
            return false;
        memcpy(&first, item, sizeof first);
    }
    uint64_t before = bytes * (size_of(WS_MIN(view->row_step, 0)) * (rows - 1) +
                               size_of(WS_MIN(view->column_step, 0)) * (columns - 1));
    struct ws_touched touch = runs_of(view, rows, columns);
    touch.span.address = first - before;
    touch.writes = writes;
    uint8_t *lowest = ws_routine_touch(run, touch);
    view->bytes = lowest ? lowest + before : NULL;
    return lowest;
}

static bool locate_all(struct ws_routine_run *run, const struct ws_blas_job *job,
                       struct ws_blas_operands *operands, int64_t batch)
{
    int64_t a_rows = job->work >= WS_BLAS_NORM ? job->k : job->m;
    int64_t a_columns = job->work == WS_BLAS_PRODUCT ? job->k : job->n;
    return locate(run, &operands->a, batch, a_rows, a_columns, false) &&
           locate(run, &operands->b, batch, job->k, job->n, false) &&
           locate(run, &operands->c, batch, job->m, job->n, false) &&
           locate(run, &operands->bias, batch, job->m, job->n, false) &&
           locate(run, &operands->d, batch, job->m, job->n, true);
}

static bool is_zero(struct ws_blas_scalar scalar)
{
    return scalar.value.real == 0 && scalar.value.imaginary == 0;
}

/* As in every BLAS, what is multiplied by zero is not read, and need not be there. */
static void drop_unread(struct ws_blas_job *job)
{
    if (is_zero(job->alpha) || !job->k)
        job->operands.a.name = job->operands.b.name = NULL;
    if (is_zero(job->beta))
        job->operands.c.name = NULL;
}

void ws_perform_blas_job(struct ws_routine_run *run, const void *arguments)
{
    struct ws_blas_job job = *(const struct ws_blas_job *)arguments;
    WS_VEC(struct ws_blas_operands) batches = {0};
    bool is_found = read_scalars(run, &job);
    drop_unread(&job);
    for (int64_t batch = 0; is_found && batch < job.batches; batch++) {
        WS_VEC_PUSH(&batches, job.operands);
        is_found = locate_all(run, &job, WS_VEC_LAST(&batches), batch);
    }
    if (is_found && ws_routine_begin(run)) {
        WS_VEC_EACH (operands, &batches)
            ws_compute_blas(&job, operands);
    }
    WS_VEC_FREE(&batches);
}
