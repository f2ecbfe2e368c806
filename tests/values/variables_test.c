/* The variables of typed.cu as nvcc describes them, with and without -G. The answers follow from its source.
 */
#include "base/random.h"
#include "frontend/debug_info.h"
#include "tests/command.h"
#include "tests/values/halt.h"

static const char source[] = "tests/values/typed.cu";

static const char *ptx_of(struct test *t, bool is_debug_build)
{
    const char *path = compile_cuda(
        t, source, is_debug_build ? WORDS("-arch=sm_90", "-ptx", "-G") : WORDS("-arch=sm_90", "-ptx"));
    return path ? read_test_file(t, path) : NULL;
}

static bool start(struct halt *halt, struct test *t, const char *ptx)
{
    if (!halt_open(halt, t, ptx))
        return false;
    struct ws_memory_request request = {.kind = WS_MEMORY_MANAGED, .size = 32 * sizeof(float)};
    uint64_t out = ws_device_allocate(halt->rig.device, &request)->address;
    rig_queue(&halt->rig, (struct rig_launch){.kernel = "_Z5typedPfi4PackIsLi2EE",
                                              .shared_bytes = 32 * sizeof(int),
                                              .arguments = {out, 10, 0xfffe0007}});
    return true;
}

static bool reach(struct halt *halt, const char *comment)
{
    struct test *t = halt->rig.t;
    return halt_at(halt, line_holding(t, ws_arena_printf(&t->arena, WS_SOURCE_DIR "/%s", source), comment));
}

static void test_types_from_dwarf(struct test *t)
{
    static const struct exchange exchanges[] = {
        {"p p",
         "{<Base> = {id = [lanes 0-31: 0, 1, ..., 31]}, position = {1.5, 0, 0}, color = BLUE, flags = {low = "
         "5, middle = -3, high = 300}, {whole = 131073, halves = {1, 2}}, next = 0x? <origin>}"},
        {"p p.id + p.halves[1] + p.next->position[2]", "[lanes 0-31: 2, 3, ..., 33]"},
        {"p p.flags.low - 6", "-1"},
        {"p p.color == BLUE && mode == Mode::ON", "true"},
        {"p (Color)5", "GREEN"},
        {"p Color::GREEN - 6", "-1"},
        {"p (Color)7", "7"},
        {"p mode", "Mode::ON"},
        {"p squares[t % 2 + 1]", "[lanes 0, 2, ..., 30: 4; lanes 1, 3, ..., 31: 9]"},
        {"p tile[1]", "{4, 4.5, 5, 5.5, 6, 6.5, 7, 7.5}"},
        {"p row[1] == tile[1][1]", "true"},
        {"p spill[31]", "131"},
        {"whatis spill", "int [32]"},
        {"p text", "0x? <greeting> \"hello\""},
        {"p greeting", "\"hello\""},
        {"p h", "1.5"},
        {"p b * h", "-3"},
        {"p ratio", "2.5"},
        {"p/x big", "0x10000000000"},
        {"p letter < 'c'", "[lanes 0-1, 26-27: true; lanes 2-25, 28-31: false]"},
        {"p pack", "{items = {7, -2}}"},
        {"p tuning::weights", "{1, 2, 3, 5}"},
        {"p sizeof(Particle) + sizeof(Pack<short, 2>)", "44"},
        {"p ((Base *)&p)->id == t", "true"},
        {"p (ticket)(-1) >> 63", "1"},
        {"whatis big", "ticket"},
        {"whatis ticket", "unsigned long long"},
        {"whatis &tile[0]", "float (*)[8]"},
        {"whatis text", "const char *"},
        {"ptype Color", "enum Color {RED, GREEN = 5, BLUE}"},
        {"ptype p.flags",
         "struct Flags {\n    unsigned int low : 3;\n    int middle : 5;\n    unsigned int high : 9;\n}"},
        {"ptype p.next",
         "struct Particle : Base {\n    float position[3];\n    Color color;\n    Flags flags;\n    union {\n"
         "        int whole;\n        short halves[2];\n    };\n    Particle *next;\n} *"},
        {"list arguments", "out n pack"},
        {"list globals", "origin greeting weights"},
        {"tab p.next->h", "p.next->halves"},
        {"open p.flags", "p.flags.low = 5\np.flags.middle = -3\np.flags.high = 300"},
        {"open row", "row[0] = 4"},
        {"at tile", "128 bytes, [3][7] = 1e-45"},
        {"at p.flags.high", "2 bytes,  = 1"},
        {"p p.flags.middle = 17", "-15"},
        {"p p.flags", "{low = 5, middle = -15, high = 300}"},
        {"p squares[1] = t", "[lanes 0-31: 0, 1, ..., 31]"},
        {"p h = 0.333333", "0.3333"},
        {"p i", "error at 0: there is no variable `i` here"},
    };
    const char *ptx = ptx_of(t, true);
    struct halt halt;
    if (!ptx)
        return;
    if (start(&halt, t, ptx) && reach(&halt, "// end"))
        CHECK_EXCHANGES(&halt, exchanges);
    halt_close(&halt);
}

static void test_scopes_and_frames(struct test *t)
{
    static const struct exchange at_start[] = {{"p n = 6", "6"}, {"p ratio", "<undefined>"}};
    static const struct exchange in_loop[] = {
        {"p i", "0"},
        {"p t", "0"},
        {"at i", "error at 0: the compiler moves this variable from register to register"},
        {"p ratio", "1.5"},
        {"list locals", "t i p squares h b total t(hidden) row text letter ratio big mode last was tile"},
    };
    /* nvcc's list of locations names the register of the other side here. */
    static const struct exchange in_else[] = {{"p last", "-1"}};
    static const struct exchange after_loop[] = {{"p last", "11"}};
    static const struct exchange inlined[] = {
        {"p doubled - x", "[lanes 0-31: 0, 1, ..., 31]"},
        {"p total", "error at 0: there is no variable `total` here"},
        {"list arguments", "x"},
    };
    static const struct exchange around_inlined[] = {{"p total - t * t", "43"},
                                                     {"list arguments", "out n pack"}};
    static const struct exchange called[] = {{"p counter - before", "2"}, {"p by", "{x = 1, y = 2}"}};
    static const struct exchange in_caller[] = {{"p total - t * t - 2 * t", "46"}};
    static const struct exchange method[] = {
        {"p position[0] + bias", "3.5"}, {"p this->color", "BLUE"}, {"p mask >> 31", "1"}};
    const char *ptx = ptx_of(t, true);
    struct halt halt;
    if (!ptx)
        return;
    if (start(&halt, t, ptx) && reach(&halt, "// start"))
        CHECK_EXCHANGES(&halt, at_start);
    if (reach(&halt, "// loop"))
        CHECK_EXCHANGES(&halt, in_loop);
    if (reach(&halt, "// else"))
        CHECK_EXCHANGES(&halt, in_else);
    if (reach(&halt, "// inlined"))
        CHECK_EXCHANGES(&halt, inlined);
    halt.scope.inlining = 0;
    CHECK_EXCHANGES(&halt, around_inlined);
    CHECK_EXCHANGES(&halt, after_loop);
    if (reach(&halt, "// called"))
        CHECK_EXCHANGES(&halt, called);
    halt.scope.from.depth = 0;
    CHECK_EXCHANGES(&halt, in_caller);
    if (reach(&halt, "// method"))
        CHECK_EXCHANGES(&halt, method);
    halt_close(&halt);
}

static void test_without_dwarf(struct test *t)
{
    static const struct exchange exchanges[] = {
        {"list arguments", "out n pack"},
        {"list locals", ""},
        {"whatis out", "float *"},
        {"p n", "10"},
        {"p (short[2])pack", "{7, -2}"},
        {"p tile[9]", "4.5"},
        {"p spill[1] + weights[3]", "106"},
        {"p (char *)greeting", "0x? <greeting> \"hello\""},
        {"p total", "error at 0: there is no variable `total` here"},
    };
    /* The compiler has dropped a parameter, so the names in the source cannot be matched. */
    static const struct exchange called[] = {
        {"list arguments", "param0"}, {"p *param0 - %tid.x * %tid.x - 2 * %tid.x", "44"}, {"p n", "10"}};
    const char *ptx = ptx_of(t, false);
    struct halt halt;
    if (!ptx)
        return;
    if (start(&halt, t, ptx) && reach(&halt, "// loop"))
        CHECK_EXCHANGES(&halt, exchanges);
    if (reach(&halt, "int before"))
        CHECK_EXCHANGES(&halt, called);
    halt_close(&halt);
}

/* Whatever is then shown, nothing may crash or hang. */
static void test_damaged_dwarf(struct test *t)
{
    static const char *const commands[] = {"p p",    "p/x *p.next", "ptype p",      "p tile", "p mode",
                                           "p BLUE", "p i + h",     "open p",       "at p",   "tab p.",
                                           "tab ",   "p text",      "p origin = 1", "x/2 row"};
    const char *ptx = ptx_of(t, true);
    struct ws_random random = {7};
    for (unsigned round = 0; ptx && round < 150; round++) {
        char *damaged = ws_arena_strdup(&t->arena, ptx), *sections = strstr(damaged, ".section\t.debug_info");
        for (unsigned count = 0; count < 12; count++) {
            char *digit = sections + ws_random_below(&random, strlen(sections) - 1);
            digit = strstr(digit, count % 2 ? ".b32 " : ".b8 ");
            if (digit && (digit = strchr(digit, ' ') + 1, *digit >= '1' && *digit <= '9') && digit[1] <= '9')
                *digit = digit[1] >= '0' ? '1' : (char)('1' + ws_random_below(&random, 9));
        }
        struct halt halt;
        bool is_halted = start(&halt, t, damaged) && reach(&halt, "// loop");
        for (size_t i = 0; is_halted && i < ARRAY_LEN(commands); i++)
            CHECK(t, commands[i], strlen(halt_ask(&halt, commands[i])) < 1000000);
        halt_close(&halt);
    }
}

TEST_MAIN(TEST_CASE(test_types_from_dwarf), TEST_CASE(test_scopes_and_frames), TEST_CASE(test_without_dwarf),
          TEST_CASE(test_damaged_dwarf))
