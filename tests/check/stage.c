#include "tests/check/stage.h"

#include "check/checks.h"

static const char prologue[] =
    ".version 8.8\n.target sm_90\n.address_size 64\n"
    ".extern .func (.param .b64 p) malloc(.param .b64 n); .extern .func free(.param .b64 p); "
    ".func _Z10__any_syncEji(.param .b32 a) { ret; } .func other(.param .b32 a) { ret; } "
    ".visible .entry kernel(.param .u64 data, .param .u64 flag) {"
    " .shared .align 16 .u32 s[1024]; .local .u32 sink;"
    " .reg .u32 %t, %b, %id, %s_mine, %v, %f, %u, %a; .reg .u64 %data, %flag, %mine, %d; .reg .pred %p;"
    " ld.param.u64 %data, [data]; ld.param.u64 %flag, [flag]; mov.u32 %v, 0;"
    " mov.u32 %t, %tid.x; mov.u32 %b, %ctaid.x; mov.u32 %id, %ntid.x; mad.lo.u32 %id, %id, %b, %t;"
    " mad.wide.u32 %mine, %id, 4, %data; mov.u32 %s_mine, s; mad.lo.u32 %s_mine, %t, 4, %s_mine;\n";
static const char epilogue[] = " st.local.u32 [sink], %v; ret; }\n";

static struct ws_allocation *allocate(struct stage *stage, const char *name, uint64_t bytes)
{
    struct ws_memory_request request = {.size = bytes, .name = name, .call = {.name = "cudaMalloc"}};
    return ws_device_allocate(stage->device, &request);
}

void stage_open(struct stage *stage, struct test *t, uint64_t bytes)
{
    *stage = (struct stage){.t = t};
    stage->device = ws_device_create(&(struct ws_device_options){.gpu = ws_default_gpu()}, &stage->findings);
    ws_attach_checks(stage->device, WS_KIND_BIT(WS_KIND_RACE), &stage->findings);
    stage->data = allocate(stage, "data", bytes);
    stage->flag = allocate(stage, "flag", bytes);
}

void stage_close(struct stage *stage)
{
    ws_device_destroy(stage->device);
    WS_VEC_EACH (module, &stage->modules)
        ptx_module_free(*module);
    WS_VEC_FREE(&stage->modules);
    ws_findings_free(&stage->findings);
}

/* Sites are told apart by their lines, so each kernel's code starts further down. */
static struct ptx_module *load(struct stage *stage, const char *code, struct ws_error *error)
{
    enum { LINES_PER_KERNEL = 100 };
    struct ws_text text = {0};
    ws_text_printf(&text, "%s", prologue);
    for (size_t line = 0; line < stage->modules.count * LINES_PER_KERNEL; line++)
        ws_text_append(&text, "\n", 1);
    for (; *code; code++)
        ws_text_printf(&text, *code == ';' ? "%c\n" : "%c", *code);
    ws_text_printf(&text, "%s", epilogue);

    struct ptx_module *module =
        ptx_module_load(&(struct ptx_source){"test.ptx", text.chars, text.length}, 1, error);
    ws_text_free(&text);
    if (module)
        WS_VEC_PUSH(&stage->modules, module);
    return module && ptx_module_validate(module, error) == WS_OK ? module : NULL;
}

struct ws_launch stage_prepare(struct stage *stage, const char *code, uint32_t blocks, uint32_t threads)
{
    struct ws_error error = {0};
    struct ptx_module *module = load(stage, code, &error);
    struct ws_program *program = module ? ws_device_load(stage->device, module, &error) : NULL;
    if (!program) {
        test_fail(stage->t, __FILE__, __LINE__, "%s: %s", error.excerpt, error.message);
        return (struct ws_launch){0};
    }
    return (struct ws_launch){program, ptx_find_function(module, "kernel"), .grid = {blocks, 1, 1},
                              .block = {threads, 1, 1}};
}

void stage_queue(struct stage *stage, struct ws_stream *stream, struct ws_launch launch)
{
    const uint64_t parameters[] = {stage->data->address, stage->flag->address};
    launch.parameters = parameters;
    if (launch.program)
        ws_stream_launch(stream ? stream : ws_legacy_stream(stage->device), &launch,
                         (struct ws_host_call){0});
}

void stage_launch(struct stage *stage, struct ws_stream *stream, const char *code, uint32_t blocks,
                  uint32_t threads)
{
    stage_queue(stage, stream, stage_prepare(stage, code, blocks, threads));
}

void stage_run(struct stage *stage)
{
    struct ws_error error = {0};
    enum ws_run_result result = WS_RUN_WAITING;
    while (result == WS_RUN_WAITING)
        result = ws_device_run(stage->device, &error);
    CHECK_EQ(stage->t, error.message, result, WS_RUN_IDLE);
    CHECK_EQ(stage->t, "no fault", ws_device_fault(stage->device), WS_FAULT_NONE);
}

const char *stage_causes(struct stage *stage)
{
    const char *causes = "";
    WS_VEC_EACH (finding, &stage->findings.all) {
        const char *cause = (*finding)->cause ? (*finding)->cause : ws_kind_names[(*finding)->kind];
        causes = ws_arena_printf(&stage->t->arena, "%s%s%s", causes, *causes ? " " : "", cause);
    }
    return causes;
}
