/* Loads and stores of every size, in every space and for every shape of addresses, against plain C. */
#include "tests/sim/scene.h"

/* Every region has the same layout, and starts with the same bytes. */
enum { REGION_BYTES = 1024, WIDEST = 32 };

static const struct form {
    const char *type;
    unsigned size, elements;
    bool is_signed;
} forms[] = {
    {"u8", 1, 1},  {"s8", 1, 1, true},  {"v2.b8", 1, 2},  {"v4.s8", 1, 4, true},
    {"u16", 2, 1}, {"s16", 2, 1, true}, {"v2.u16", 2, 2}, {"v4.s16", 2, 4, true},
    {"u32", 4, 1}, {"s32", 4, 1, true}, {"v2.b32", 4, 2}, {"v4.u32", 4, 4},
    {"u64", 8, 1}, {"v2.b64", 8, 2},
};

enum region { GLOBAL, SHARED, LOCAL, CONSTANT, SECOND_GLOBAL };

/* `base` puts the address of the lane's region in x. */
static const struct space {
    const char *name, *base;
    enum region regions[4]; /* By lane, modulo 4. */
} spaces[] = {
    {".global", "mov.u64 x, g0;", {GLOBAL, GLOBAL, GLOBAL, GLOBAL}},
    {".shared", "mov.u64 x, sh;", {SHARED, SHARED, SHARED, SHARED}},
    {".local", "mov.u64 x, lo;", {LOCAL, LOCAL, LOCAL, LOCAL}},
    {".const", "mov.u64 x, co;", {CONSTANT, CONSTANT, CONSTANT, CONSTANT}},
    {"", "cvta.global.u64 x, g0;", {GLOBAL, GLOBAL, GLOBAL, GLOBAL}},
    {"", "cvta.shared.u64 x, sh;", {SHARED, SHARED, SHARED, SHARED}},
    {"", "cvta.local.u64 x, lo;", {LOCAL, LOCAL, LOCAL, LOCAL}},
    {"", "cvta.const.u64 x, co;", {CONSTANT, CONSTANT, CONSTANT, CONSTANT}},
    {"",
     "and.b32 a, lane, 3; cvta.global.u64 x, g0; setp.eq.u32 p, a, 1; @p cvta.shared.u64 x, sh; "
     "setp.eq.u32 p, a, 2; @p cvta.local.u64 x, lo; setp.eq.u32 p, a, 3; @p cvta.global.u64 x, g1;",
     {GLOBAL, SHARED, LOCAL, SECOND_GLOBAL}},
};

/* A lane takes item (first + lane * stride) % 64. Negative `first`s count from the end of the region. */
static const struct shape {
    const char *name;
    int first;
    unsigned stride;
    ws_lanes lanes;
} shapes[] = {
    {"consecutive", 1, 1, WS_ALL_LANES},
    {"uniform", 5, 0, WS_ALL_LANES},
    {"strided", 0, 2, WS_ALL_LANES},
    {"scattered", 9, 27, WS_ALL_LANES},
    {"colliding", 0, 16, WS_ALL_LANES},
    {"with holes", 0, 1, 0x7e3c1a55},
    {"one lane", 3, 1, 0x00100000},
    {"scattered with holes", 9, 27, 0xf0f00ff0},
    {"idle lanes past the end", -8, 1, 0x000000ff},
    {"up to the last byte", -32, 1, WS_ALL_LANES},
};

struct trial {
    const struct form *form;
    const struct space *space;
    bool stores;
};

/* For one shape: each lane's registers, which it stores or loads, and then what it sees in its region. */
struct record {
    uint64_t registers[WS_WARP_SIZE][WIDEST / sizeof(uint64_t)];
    uint8_t seen[WS_WARP_SIZE][REGION_BYTES];
};

static uint8_t first_byte(unsigned offset)
{
    return (offset / 4 * 0x9e3779b1u) >> 8 * (offset % 4);
}

static unsigned offset_of(const struct form *form, const struct shape *shape, unsigned lane)
{
    unsigned size = form->size * form->elements;
    if (shape->first < 0)
        return REGION_BYTES + (shape->first + (int)lane) * (int)size;
    return (shape->first + lane * shape->stride) % 64 * size;
}

static const char *kernel_text(struct ws_arena *arena, struct trial trial)
{
    static const char *const lists[] = {[1] = "v0", [2] = "{v0, v1}", [4] = "{v0, v1, v2, v3}"};
    const char *constants = "0", *values = lists[trial.form->elements];
    for (unsigned i = 1; i < REGION_BYTES / 4; i++)
        constants = ws_arena_printf(arena, "%s,%u", constants, i * 0x9e3779b1u);
    const char *name = trial.space->name, *type = trial.form->type;
    const char *access = trial.stores ? ws_arena_printf(arena, "st%s.%s [y+8], %s;", name, type, values)
                                      : ws_arena_printf(arena, "ld%s.%s %s, [y+8];", name, type, values);
    return ws_arena_printf(
        arena,
        RIG_HEADER
        ".global .align 16 .b32 g0[256], g1[256]; .const .align 16 .b32 co[256] = {%s};\n"
        ".entry k(.param .u64 record, .param .u64 offsets, .param .u32 lanes) {\n"
        ".shared .align 16 .b32 sh[256]; .local .align 16 .b32 lo[256];\n"
        ".reg .b32 lane, a, b; .reg .b64 x, y, z, at, v<4>; .reg .pred p; mov.u32 lane, %%laneid;\n"
        "mov.u64 at, 0; FILL: mov.u64 y, co; add.u64 y, y, at; ld.const.v2.u64 {v0, v1}, [y];\n"
        "mov.u64 y, lo; add.u64 y, y, at; st.local.v2.u64 [y], {v0, v1};\n"
        "add.u64 at, at, 16; setp.lt.u64 p, at, 1024; @p bra FILL;\n"
        "mul.wide.u32 at, lane, 4; SHARE: mov.u64 y, co; add.u64 y, y, at; ld.const.u32 a, [y];\n"
        "mov.u64 y, g0; add.u64 y, y, at; st.global.u32 [y], a;\n"
        "mov.u64 y, g1; add.u64 y, y, at; st.global.u32 [y], a;\n"
        "mov.u64 y, sh; add.u64 y, y, at; st.shared.u32 [y], a;\n"
        "add.u64 at, at, 128; setp.lt.u64 p, at, 1024; @p bra SHARE; %s\n"
        "ld.param.u64 y, [offsets]; mad.wide.u32 y, lane, 4, y; ld.global.u32 y, [y];\n"
        "add.u64 y, y, x; sub.u64 y, y, 8;\n"
        "ld.param.u64 z, [record]; mad.wide.u32 z, lane, 32, z;\n"
        "ld.v2.u64 {v0, v1}, [z]; ld.v2.u64 {v2, v3}, [z+16];\n"
        "ld.param.u32 a, [lanes]; shr.u32 a, a, lane; and.b32 a, a, 1; setp.ne.u32 p, a, 0; @p %s\n"
        "st.v2.u64 [z], {v0, v1}; st.v2.u64 [z+16], {v2, v3};\n"
        "mad.wide.u32 z, lane, 992, z; mov.u64 at, 0;\n"
        "LOOK: add.u64 y, x, at; ld%s.v2.u64 {v0, v1}, [y];\n"
        "add.u64 y, z, at; st.v2.u64 [y+1024], {v0, v1};\n"
        "add.u64 at, at, 16; setp.lt.u64 p, at, 1024; @p bra LOOK; ret; }",
        constants, trial.space->base, access, name);
}

static void predict_load(struct trial trial, unsigned offset, uint64_t *registers)
{
    unsigned size = trial.form->size;
    for (unsigned element = 0; element < trial.form->elements; element++, offset += size) {
        bool is_negative = trial.form->is_signed && first_byte(offset + size - 1) & 0x80;
        registers[element] = is_negative ? UINT64_MAX : 0;
        for (unsigned byte = 0; byte < size; byte++)
            ((uint8_t *)&registers[element])[byte] = first_byte(offset + byte);
    }
}

static void predict_store(struct trial trial, unsigned offset, unsigned lane, struct record *record)
{
    enum region region = trial.space->regions[lane % 4];
    for (unsigned other = 0; other < WS_WARP_SIZE; other++) {
        bool sees = region == LOCAL ? other == lane : trial.space->regions[other % 4] == region;
        for (unsigned element = 0; sees && element < trial.form->elements; element++)
            memcpy(&record->seen[other][offset + element * trial.form->size],
                   &record->registers[lane][element], trial.form->size);
    }
}

/* Of lanes that store to one address the lowest wins. A GPU does so for words and bytes. */
static void predict(struct trial trial, const struct shape *shape, struct record *record)
{
    for (unsigned offset = 0; offset < REGION_BYTES; offset++)
        record->seen[0][offset] = first_byte(offset);
    for (unsigned lane = 1; lane < WS_WARP_SIZE; lane++)
        memcpy(record->seen[lane], record->seen[0], REGION_BYTES);
    for (unsigned lane = WS_WARP_SIZE; lane-- > 0;) {
        if (shape->lanes & ws_lane_bit(lane) && trial.stores)
            predict_store(trial, offset_of(trial.form, shape, lane), lane, record);
        else if (shape->lanes & ws_lane_bit(lane))
            predict_load(trial, offset_of(trial.form, shape, lane), record->registers[lane]);
    }
}

static bool try_shape(struct rig *rig, struct trial trial, const struct shape *shape)
{
    static struct record want, got;
    uint32_t offsets[WS_WARP_SIZE];
    for (unsigned lane = 0; lane < WS_WARP_SIZE; lane++) {
        offsets[lane] = offset_of(trial.form, shape, lane);
        for (unsigned i = 0; i < ARRAY_LEN(want.registers[0]); i++)
            want.registers[lane][i] = ws_hash_mix(lane * 4, i);
    }
    uint64_t record = rig_buffer(rig, sizeof want, &want);
    rig_queue(rig, (struct rig_launch){
                       .arguments = {record, rig_buffer(rig, sizeof offsets, offsets), shape->lanes}});
    rig_read(rig, record, &got, sizeof got);
    predict(trial, shape, &want);
    return !memcmp(&got, &want, sizeof got) && !rig->findings.all.count;
}

static void run_trial(struct test *t, struct trial trial)
{
    struct ws_arena arena = {0};
    const char *text = kernel_text(&arena, trial);
    struct ws_device_options options = {.checks = WS_ALL_KINDS};
    for (unsigned variant = 0; scene_variant(variant, &options); variant++) {
        struct rig rig;
        bool holds = rig_open(&rig, t, text, options);
        for (const struct shape *shape = shapes; holds && shape < shapes + ARRAY_LEN(shapes); shape++) {
            holds = try_shape(&rig, trial, shape);
            if (!holds)
                test_fail(t, __FILE__, __LINE__, "%s%s.%s after `%s`, %s, variant %u: %s",
                          trial.stores ? "st" : "ld", trial.space->name, trial.form->type, trial.space->base,
                          shape->name, variant, rig_findings(&rig));
        }
        rig_close(&rig);
    }
    ws_arena_free(&arena);
}

static void run_trials(struct test *t, bool stores)
{
    for (const struct space *space = spaces; space < spaces + ARRAY_LEN(spaces); space++) {
        for (size_t i = 0; i < ARRAY_LEN(forms) && !(stores && space->regions[0] == CONSTANT); i++)
            run_trial(t, (struct trial){&forms[i], space, stores});
    }
}

static void test_loads(struct test *t)
{
    run_trials(t, false);
}

static void test_stores(struct test *t)
{
    run_trials(t, true);
}

TEST_MAIN(TEST_CASE(test_loads), TEST_CASE(test_stores))
