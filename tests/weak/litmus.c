#include "tests/weak/litmus.h"

#include "base/text.h"

/* The words of memory, each in a line of its own. */
static const char names[] = "xyzabcd";
enum { LINE_BYTES = 128, MEMORY_BYTES = (sizeof names - 1) * LINE_BYTES };

static const char prologue[] = RIG_HEADER
    ".entry k(.param .u64 memory) { .reg .b64 x, y, z, w; .reg .b32 a, b, c, d, t, who; .reg .pred p; "
    ".shared .align 4 .b32 s; ld.param.u64 x, [memory]; add.u64 y, x, 128; add.u64 z, x, 256; "
    "mov.u32 t, %ctaid.x; mov.u32 who, %tid.x; mad.lo.u32 who, t, 1024, who; ";

/* A result is stored by the thread that names it as a destination. */
static void append_thread(struct ws_text *text, unsigned index, const char *code, const char *scope)
{
    ws_text_printf(text, "\nT%u: ", index);
    const char *rest = code;
    for (const char *mark; (mark = strstr(rest, "@@")); rest = mark + 2)
        ws_text_printf(text, "%.*s%s", (int)(mark - rest), rest, scope);
    ws_text_printf(text, "%s ", rest);
    for (const char *name = strchr(names, 'a'); *name; name++) {
        if (strstr(code, (char[]){' ', *name, ',', 0}))
            ws_text_printf(text, "st.u32 [x+%d], %c; ", (int)(name - names) * LINE_BYTES, *name);
    }
    ws_text_printf(text, "ret;");
}

static const char *kernel_text(struct ws_arena *arena, const struct litmus *litmus, struct rig_launch *launch)
{
    struct ws_text text = {0};
    unsigned warps[LITMUS_THREADS] = {0}, count = 0;
    ws_text_printf(&text, "%s", prologue);
    for (; count < LITMUS_THREADS && litmus->threads[count]; count++) {
        unsigned block = litmus->blocks[count] - '0', thread = warps[block]++ * WS_WARP_SIZE;
        ws_text_printf(&text, "setp.eq.u32 p, who, %u; @p bra T%u; ", block * 1024 + thread, count);
        launch->blocks = WS_MAX(launch->blocks, block + 1);
        launch->threads = WS_MAX(launch->threads, thread + 1);
    }
    ws_text_printf(&text, "ret;");
    for (unsigned i = 0; i < count; i++)
        append_thread(&text, i, litmus->threads[i], litmus->scope);
    const char *whole = ws_arena_printf(arena, "%s }\n", ws_text_chars(&text));
    ws_text_free(&text);
    return whole;
}

bool litmus_open(struct litmus_rig *rig, struct test *t, struct litmus litmus)
{
    *rig = (struct litmus_rig){.leaves_x_undefined = litmus.leaves_x_undefined};
    const char *text = kernel_text(&t->arena, &litmus, &rig->launch);
    if (!rig_open(&rig->rig, t, text, (struct ws_device_options){.checks = litmus.checks}))
        return false;
    struct ws_memory_request request = {.kind = litmus.memory, .size = MEMORY_BYTES};
    rig->memory = ws_device_allocate(rig->rig.device, &request);
    rig->launch.cooperative = true; /* So that its blocks may wait for each other. */
    rig->launch.arguments[0] = rig->memory->address;
    return true;
}

static void clear_memory(const struct litmus_rig *rig)
{
    struct ws_shadow *shadow = rig->memory->shadow;
    size_t undefined = rig->leaves_x_undefined ? LINE_BYTES : 0;
    memset(rig->memory->bytes, 0, MEMORY_BYTES);
    if (shadow) {
        ws_shadow_reset(shadow);
        ws_shadow_define(shadow, undefined, MEMORY_BYTES - undefined);
    }
}

void litmus_run(struct litmus_rig *rig, const struct ws_schedule *schedule, unsigned records)
{
    clear_memory(rig);
    ws_device_follow(rig->rig.device, schedule, records);
    rig_queue(&rig->rig, rig->launch);
    CHECK_EQ(rig->rig.t, "the run", rig_run(&rig->rig), WS_RUN_IDLE);
    CHECK_EQ(rig->rig.t, "the fault", ws_device_fault(rig->rig.device), WS_FAULT_NONE);
}

bool litmus_gave(const struct litmus_rig *rig, const char *outcome)
{
    for (char *end; *outcome; outcome = end + (*end == ' ')) {
        uint32_t value;
        memcpy(&value, rig->memory->bytes + (strchr(names, *outcome) - names) * LINE_BYTES, sizeof value);
        if (value != strtoul(outcome + 2, &end, 0))
            return false;
    }
    return true;
}

bool litmus_finds(struct litmus_rig *rig, const char *outcome, unsigned schedules)
{
    for (unsigned seed = 0; seed < schedules; seed++) {
        struct ws_schedule schedule = {
            .policy = seed % 2 ? WS_POLICY_PCT : WS_POLICY_RANDOM,
            .seed = seed,
            .is_weak = true,
            .launch = WS_EVERY_LAUNCH,
        };
        litmus_run(rig, &schedule, WS_RECORD_CHOICES);
        if (outcome && litmus_gave(rig, outcome))
            return true;
    }
    return false;
}
