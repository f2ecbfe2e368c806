/* What a module says beside its instructions: variables, layout, linking and source positions. */
#include <string.h>

#include "tests/frontend/load.h"

static const char *describe_initial(struct test *t, const struct ptx_module *module,
                                    const struct ptx_variable *variable)
{
    const char *text = "";
    for (uint64_t i = 0; i < variable->size; i++)
        text =
            ws_arena_printf(&t->arena, "%s%02x", text, i < variable->initial_size ? variable->initial[i] : 0);
    for (uint32_t i = 0; i < variable->relocation_count; i++) {
        const struct ptx_relocation *part = &variable->relocations[i];
        const char *name = part->target.kind == PTX_OPERAND_FUNCTION
                               ? module->functions[part->target.index].name
                               : module->variables[part->target.index].name;
        text = ws_arena_printf(&t->arena, "%s [%d,%d]=%s%s+%d>>%d", text, (int)part->offset, part->size,
                               part->generic ? "generic " : "", name, (int)part->target.value, part->shift);
    }
    return text;
}

static void test_initializers(struct test *t)
{
    static const struct {
        const char *text, *want;
    } cases[] = {
        {".s16 x = -2", "feff"},
        {".f32 x[] = {1.0, 0f40490fdb}", "0000803fdb0f4940"},
        {".b32 x = 1.5", "0000c03f"},
        {".u8 x[4] = {1, 2}", "01020000"},
        {".u8 x[][3] = {{1}, {2, 3}}", "010000020300"},
        {".v2 .u8 x[2] = {{1, 2}, {3, 4}}", "01020304"},
        {".u8 x[2] = {0xff(0x1234), 0xff00(0x1234)}", "3412"},
        {".u64 x = f", "0000000000000000 [0,8]=f+0>>0"},
        {".u64 x = g + 8", "0000000000000000 [0,8]=g+8>>0"},
        {".u32 x[2] = {7, generic(g) + 4}", "0700000000000000 [4,4]=generic g+4>>0"},
        {".u8 x[2] = {0xff(g), 0xff0000(generic(g) + 1)}", "0000 [0,1]=g+0>>0 [1,1]=generic g+1>>16"},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct ptx_module *module = load_text(
            t, cases[i].text,
            ws_arena_printf(&t->arena, HEADER ".func f() {} .global .u32 g[4]; .const %s;", cases[i].text));
        if (module)
            CHECK_EQ_TEXT(t, cases[i].text, describe_initial(t, module, ptx_find_variable(module, "x")),
                          cases[i].want);
        ptx_module_free(module);
    }
}

static void test_declarations(struct test *t)
{
    struct ptx_module *module =
        load_text(t, "load",
                  ".version 8.0 .target sm_90a, debug .address_size 32\n"
                  ".global .attribute(.managed) .f64 m; .extern .shared .align 16 .b8 dynamic[];\n"
                  ".entry k() .maxntid 16, 8 .maxnreg 40 .reqnctapercluster 2 { .shared .u32 own; }");
    if (!module)
        return;
    const struct ptx_variable *managed = ptx_find_variable(module, "m");
    const struct ptx_variable *dynamic = ptx_find_variable(module, "dynamic");
    const struct ptx_function *kernel = ptx_find_function(module, "k");
    CHECK_EQ_TEXT(t, "target", module->target, "sm_90a");
    CHECK(t, "header", module->architecture == 90 && module->address_bits == 32);
    CHECK(t, "managed", managed->is_managed && managed->alignment == 8 && !managed->is_array);
    CHECK(t, "dynamic",
          dynamic->is_extern && dynamic->is_array && dynamic->size == 0 && dynamic->alignment == 16);
    CHECK(t, "function scope", !ptx_find_variable(module, "own") && module->variables[2].function == 0);
    CHECK(t, "maxntid", kernel->max_threads.y == 8 && ws_dim3_volume(kernel->max_threads) == 128);
    CHECK(t, "others", kernel->max_registers == 40 && ws_dim3_volume(kernel->cluster) == 2);
    CHECK_EQ(t, "not given", kernel->required_threads.x, 0);
    ptx_module_free(module);
}

static void test_layout(struct test *t)
{
    static const struct {
        const char *text, *want;
    } cases[] = {
        {".entry f(.param .u8 a, .param .u16 b, .param .align 16 .b8 c[20], .param .u64 .ptr .align 64 d) {}",
         "a@0 b@2 c@16 d@40 parameters=48 frame=0"},
        {".extern .func (.param .b8 r) f(.param .b8 a, .param .b64 b);", "r@0 a@4 b@8 parameters=0 frame=16"},
        {".func f() { .local .b8 a[3]; .local .align 16 .b8 b[16]; }", "a@64 b@208 parameters=0 frame=288"},
        {".func f(.param .b32 a) { { .param .b64 b, c; } { .param .b32 d; { .param .b32 e; } } }",
         "a@0 b@8 c@16 d@8 e@12 parameters=0 frame=24"},
        {".func f() { { { .param .b32 a; } .param .b32 b; } .param .b32 c; }",
         "a@4 b@8 c@0 parameters=0 frame=12"},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct ptx_module *module =
            load_text(t, cases[i].text, ws_arena_printf(&t->arena, HEADER "%s", cases[i].text));
        if (!module)
            continue;
        struct ws_text got = {0};
        for (uint32_t at = 0; at < module->variable_count; at++)
            ws_text_printf(&got, "%s@%u ", module->variables[at].name, module->variables[at].offset);
        ws_text_printf(&got, "parameters=%u frame=%u", module->functions->parameter_bytes,
                       module->functions->frame_bytes);
        CHECK_EQ_TEXT(t, cases[i].text, got.chars, cases[i].want);
        ws_text_free(&got);
        ptx_module_free(module);
    }
}

/* The kernel, in the first source, takes the address of its `x`. */
static const char *describe_linked(struct test *t, const char *first, const char *second)
{
    const char *a = ws_arena_printf(&t->arena, HEADER "%s .entry k() { .reg .u64 r; mov.u64 r, x; }", first);
    const char *b = ws_arena_printf(&t->arena, HEADER "%s", second);
    const struct ptx_source sources[] = {{"a.ptx", a, strlen(a)}, {"b.ptx", b, strlen(b)}};
    struct ws_error error = {0};
    struct ptx_module *module = ptx_module_load(sources, ARRAY_LEN(sources), &error);
    if (!module)
        return ws_arena_printf(&t->arena, "%s: %s", error.file, error.message);
    const struct ptx_operand *x = ptx_find_function(module, "k")->insns->src;
    const char *text;
    if (x->kind == PTX_OPERAND_FUNCTION) {
        const struct ptx_function *function = &module->functions[x->index];
        text = ws_arena_printf(&t->arena, "%s(%u) in %s", function->name, function->parameter_count,
                               function->is_defined ? module->sources[function->source].name : "none");
    } else {
        const struct ptx_variable *variable = &module->variables[x->index];
        text = variable->is_extern ? "extern" : describe_initial(t, module, variable);
    }
    ptx_module_free(module);
    return text;
}

static void test_linking(struct test *t)
{
    static const struct {
        const char *first, *second, *want;
    } cases[] = {
        {".extern .func x();", ".visible .func x() {}", "x(0) in b.ptx"},
        {".extern .func x(.param .b64 a);", ".func x() {}", "x(1) in none"},
        {".func x(); .func x() {}", ".visible .func x() {}", "x(0) in a.ptx"},
        {".weak .func x() {}", ".weak .func x() {}", "x(0) in a.ptx"},
        {".weak .func x() {}", ".visible .func x() {}", "x(0) in b.ptx"},
        {".visible .func x() {}", ".weak .func x() {}", "x(0) in a.ptx"},
        {".visible .func x() {}", ".visible .func x() {}", "b.ptx: `x` is also defined in `a.ptx`"},
        {".extern .func x();", ".func y() {} .visible .func x(); .alias x, y;", "y(0) in b.ptx"},
        {".extern .global .u8 x[];", ".visible .global .u8 x[] = {1, 2};", "0102"},
        {".extern .global .u8 x;", ".global .u8 x = 2;", "extern"},
        {".global .u8 x = 1;", ".global .u8 x = 2;", "01"},
        {".common .global .u8 x;", ".common .global .u16 x;", "0000"},
        {".common .global .u8 x;", ".visible .global .u8 x = 2;", "02"},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        CHECK_EQ_TEXT(t, cases[i].first, describe_linked(t, cases[i].first, cases[i].second), cases[i].want);
}

static void test_positions(struct test *t)
{
    static const struct {
        const char *locs, *want;
    } steps[] = {
        {"", ""},
        {".loc 1 0 0", ""},
        {".loc 1 5 3", "a.cu:5:3"},
        {"", "a.cu:5:3"},
        {".loc 2 9 1, function_name first, inlined_at 1 5 3", "\xc3\xa9\\.h:9:1 in f < a.cu:5:3"},
        {".loc 1 0 7", "~\xc3\xa9\\.h:9:1 in f < a.cu:5:3"},
        {".loc 1 2 2, function_name first+2, inlined_at 2 9 1",
         "a.cu:2:2 in gh < \xc3\xa9\\.h:9:1 in f < a.cu:5:3"},
        {".loc 2 9 1, function_name .debug_str+3, inlined_at 1 6 3\n"
         ".loc 1 2 2, function_name second, inlined_at 2 9 1",
         "a.cu:2:2 in gh < \xc3\xa9\\.h:9:1 in h < a.cu:6:3"},
        {".loc 1 7 1\n.loc 1 0 0\n.loc 1 0 0", "~a.cu:7:1"},
        {".loc 1 2 2, function_name first, inlined_at 1 0 0", "a.cu:2:2 in f < ~a.cu:7:1"},
        {".loc 1 7 1", "a.cu:7:1"},
        {".loc 3 1 1", ""},
        {".loc 1 5 3", "a.cu:5:3"},
    };
    const char *text = HEADER ".func before() { .loc 1 1 1\n ret; } .entry k() {\n";
    for (size_t i = 0; i < ARRAY_LEN(steps); i++)
        text = ws_arena_printf(&t->arena, "%s%s\nexit;\n", text, steps[i].locs);
    struct ptx_module *module =
        load_text(t, "load",
                  ws_arena_printf(&t->arena,
                                  "%s} .file 1 \"a.cu\" .file 2 \"\\303\\251\\\\.h\"\n"
                                  ".section .debug_info { .b8 1 }\n"
                                  ".section .debug_str { first: .b8 102, 0 second: .b8 103 .b8 104, 0 }",
                                  text));
    if (!module)
        return;
    const struct ptx_insn *insns = ptx_find_function(module, "k")->insns;
    for (size_t i = 0; i < ARRAY_LEN(steps); i++)
        CHECK_EQ_TEXT(t, steps[i].locs, describe_position(t, module, insns[i].position), steps[i].want);
    CHECK_EQ(t, "equal positions are one", insns[ARRAY_LEN(steps) - 1].position, insns[2].position);
    ptx_module_free(module);
}

TEST_MAIN(TEST_CASE(test_initializers), TEST_CASE(test_declarations), TEST_CASE(test_layout),
          TEST_CASE(test_linking), TEST_CASE(test_positions))
