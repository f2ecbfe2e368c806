#include "sim/routine.h"

#include <inttypes.h>

#include "sim/omit/omitter.h"
#include "sim/run/report.h"
#include "sim/undefined/undefined.h"
#include "sim/weak/weak.h"

struct ws_routine_run {
    struct ws_device *device;
    struct ws_task *task;
    WS_VEC(struct ws_touched) touches;
    bool has_begun;
    /* If the last touch read eight bytes: where, and their value. In a batch that is the next matrix. */
    const struct ws_allocation *list;
    uint64_t listed;
};

struct ws_routine ws_copy_routine(struct ws_routine routine)
{
    routine.arguments = memcpy(ws_calloc(routine.size, 1), routine.arguments, routine.size);
    return routine;
}

/* From the first byte to just after the last; UINT64_MAX if that overflows. */
static uint64_t reach_of(const struct ws_touched *touch)
{
    uint64_t reach;
    bool overflows = __builtin_mul_overflow(touch->height - 1, touch->span.pitch, &reach) ||
                     __builtin_add_overflow(reach, touch->width, &reach);
    return overflows ? UINT64_MAX : reach;
}

static uint64_t offset_of(const struct ws_touched *touch, uint64_t row)
{
    return touch->span.address - touch->span.allocation->address + row * touch->span.pitch;
}

static uint64_t identity_of(const struct ws_routine_run *run, const struct ws_touched *touch)
{
    return ws_hash_text(ws_call_site_key(run->task->call), touch->name);
}

static void report_misfit(struct ws_report *report, const struct ws_touched *touch, const char *subject,
                          const struct ws_allocation *near)
{
    if (!near) {
        report->finding.help = "pass memory of the device; the pointer mode says where scalars lie";
        ws_report_end(report, "%s at %s", subject,
                      touch->span.address ? "an address that is in no allocation" : "a null pointer");
        return;
    }
    if (!near->bytes) {
        report->finding.help = "free the memory only after the call's work has run";
        ws_report_end(report, "%s from memory that was freed", subject);
        return;
    }
    report->finding.help = "check the sizes, the leading dimensions, the strides and the transpositions";
    if (report->finding.kind == WS_KIND_MISALIGNED) {
        report->finding.help = "move the pointer by whole elements";
        ws_report_end(report, "%s at an address that is not a multiple of %u", subject, touch->alignment);
        return;
    }
    ws_report_end(report,
                  "%s, which needs %" PRIu64 " bytes from byte %" PRId64 " of %s of %" PRIu64 " bytes",
                  subject, reach_of(touch), (int64_t)(touch->span.address - near->address),
                  ws_allocation_text(report->arena, near), near->size);
}

static void fault(struct ws_routine_run *run, const struct ws_touched *touch, bool fits)
{
    const struct ws_allocation *near = ws_memory_nearest(run->device->memory, touch->span.address);
    enum ws_kind kind = near && !near->bytes ? WS_KIND_USE_AFTER_FREE : WS_KIND_OUT_OF_BOUNDS;
    struct ws_report report;
    run->device->fault = fits ? WS_FAULT_MISALIGNED : WS_FAULT_ADDRESS;
    if (run->device->omitter && run->list && run->listed == touch->span.address)
        ws_omitter_see_bad_pointer(run->device->omitter, run->task, run->list);
    if (!ws_report_begin(&report, run->device, NULL, fits ? WS_KIND_MISALIGNED : kind,
                         identity_of(run, touch)))
        return;
    ws_report_call(&report, run->task->call, touch->writes ? "write" : "read");
    if (near)
        ws_report_history(&report, run->device, near);
    const char *subject = ws_arena_printf(report.arena, "`%s` %s `%s`", run->task->call.name,
                                          touch->writes ? "writes" : "reads", touch->name);
    report_misfit(&report, touch, subject, near);
}

static void report_undefined(struct ws_routine_run *run, const struct ws_touched *touch, uint64_t offset)
{
    const struct ws_allocation *allocation = touch->span.allocation;
    uint32_t tag = ws_shadow_get(allocation->shadow, offset) >> WS_SHADOW_TAG_SHIFT;
    struct ws_report report;
    if (tag) {
        ws_report_routine_use(run->device, run->task->call, touch->name, tag);
        return;
    }
    if (!(run->device->options.checks & WS_KIND_BIT(WS_KIND_UNINITIALIZED_READ)) ||
        !ws_report_begin(&report, run->device, NULL, WS_KIND_UNINITIALIZED_READ, identity_of(run, touch)))
        return;
    ws_report_call(&report, run->task->call, "read");
    ws_report_history(&report, run->device, allocation);
    WS_NOTE(&report, "nothing had written byte %" PRIu64 " of %s", offset,
            ws_allocation_text(report.arena, allocation));
    report.finding.help = "write the memory first; a result is read too, unless `beta` is 0";
    ws_report_end(&report, "`%s` reads `%s` from uninitialised memory", run->task->call.name, touch->name);
}

static void check_defined(struct ws_routine_run *run, const struct ws_touched *touch)
{
    const struct ws_shadow *shadow = touch->span.allocation->shadow;
    for (uint64_t row = 0; row < touch->height && ws_shadow_has_gaps(shadow); row++) {
        uint64_t start = offset_of(touch, row), gap = ws_shadow_find_gap(shadow, start, touch->width);
        if (gap < start + touch->width) {
            report_undefined(run, touch, gap);
            return;
        }
    }
}

/* A batch of matrices is usually one run of bytes, or one matrix again and again. Checkers then get one
 * touch. */
static void remember(struct ws_routine_run *run, struct ws_touched touch)
{
    enum { RECENT_TOUCHES = 12 };
    if (touch.span.pitch <= touch.width || touch.height == 1) {
        touch.width = touch.span.pitch = reach_of(&touch);
        touch.height = 1;
    }
    size_t count = run->touches.count;
    for (size_t i = count - WS_MIN(count, RECENT_TOUCHES); i < count && touch.height == 1; i++) {
        struct ws_touched *old = &run->touches.items[i];
        if (old->height == 1 && old->writes == touch.writes &&
            old->span.allocation == touch.span.allocation &&
            touch.span.address - old->span.address <= old->width) {
            old->width = WS_MAX(old->width, touch.span.address - old->span.address + touch.width);
            return;
        }
    }
    WS_VEC_PUSH(&run->touches, touch);
}

uint8_t *ws_routine_touch(struct ws_routine_run *run, struct ws_touched touch)
{
    struct ws_allocation *allocation = ws_memory_find(run->device->memory, touch.span.address);
    touch.span.allocation = allocation;
    bool fits = allocation && reach_of(&touch) <= allocation->size - offset_of(&touch, 0);
    if (!fits || touch.span.address % touch.alignment) {
        fault(run, &touch, fits);
        return NULL;
    }
    if (!touch.writes && ws_tracks_undefined(run->device))
        check_defined(run, &touch);
    remember(run, touch);
    uint8_t *bytes = allocation->bytes + offset_of(&touch, 0);
    run->list = !touch.writes && reach_of(&touch) == sizeof run->listed ? allocation : NULL;
    if (run->list)
        memcpy(&run->listed, bytes, sizeof run->listed);
    return bytes;
}

bool ws_routine_begin(struct ws_routine_run *run)
{
    run->task->routine.touches = run->touches.items;
    run->task->routine.touch_count = run->touches.count;
    run->has_begun = true;
    WS_NOTIFY(run->device, on_task_begin, run->task);
    ws_weak_flush(run->device);
    return !run->device->omitter || !ws_omit_routine(run->device->omitter, run->task);
}

/* What it wrote is defined even if what it read was not, since that has been reported. */
static void end(struct ws_routine_run *run)
{
    run->device->nanoseconds += WS_TASK_NANOSECONDS;
    WS_VEC_EACH (touch, &run->touches) {
        struct ws_shadow *shadow = touch->span.allocation->shadow;
        for (uint64_t row = 0; touch->writes && shadow && row < touch->height; row++)
            ws_shadow_define(shadow, offset_of(touch, row), touch->width);
        run->device->nanoseconds += touch->width * touch->height / WS_BYTES_PER_NANOSECOND;
    }
    WS_NOTIFY(run->device, on_task_end, run->task);
}

void ws_perform_routine(struct ws_stream *stream)
{
    struct ws_routine_run run = {.device = stream->device, .task = &stream->first->task};
    run.task->routine.body(&run, run.task->routine.arguments);
    if (run.has_begun)
        end(&run);
    WS_VEC_FREE(&run.touches);
    ws_stream_retire(stream);
}
