/* Basic blocks, rejoin points and dominators. */
#include <string.h>

#include "base/random.h"
#include "frontend/graph.h"
#include "tests/frontend/load.h"

#define FUNCTION_HEAD HEADER ".extern .func __assertfail(); .func f() { .reg .pred p; .reg .u32 r;\n"

/* A sketch has one word for each instruction: its label, a colon, and `?X` for a guarded branch to X, `>X`
 * for a plain one, `*XYZ` for a table, or a word below. A label alone is some work. */
static void expand_word(struct ws_text *out, const char *word, int length)
{
    static const char *const meanings[][2] = {
        {"", "add.u32 r, r, 1"},
        {"ret", "ret"},
        {"?ret", "@p ret"},
        {"exit", "exit"},
        {"trap", "trap"},
        {"assert", "call __assertfail"},
        {"unbuilt", "cp.async.wait_all"},
    };
    const char *action = word + WS_MIN(length, 2);
    int action_length = length - (int)(action - word);
    ws_text_printf(out, "%c: ", word[0]);
    for (size_t i = 0; i < ARRAY_LEN(meanings); i++) {
        if ((int)strlen(meanings[i][0]) == action_length && ws_starts_with(action, meanings[i][0])) {
            ws_text_printf(out, "%s;\n", meanings[i][1]);
            return;
        }
    }
    if (action[0] == '*')
        ws_text_printf(out, "{ list: .branchtargets %c, %c, %c; brx.idx r, list; }\n", action[1], action[2],
                       action[3]);
    else
        ws_text_printf(out, "%sbra %c;\n", action[0] == '?' ? "@p " : "", action[1]);
}

static struct ptx_module *load_sketch(struct test *t, const char *sketch)
{
    struct ws_text text = {0};
    ws_text_printf(&text, FUNCTION_HEAD);
    for (const char *word = sketch; *word; word += strspn(word, " ")) {
        expand_word(&text, word, (int)strcspn(word, " "));
        word += strcspn(word, " ");
    }
    ws_text_printf(&text, "Z: }");
    struct ptx_module *module = load_text(t, sketch, text.chars);
    ws_text_free(&text);
    return module;
}

/* The sketches label their instructions in the order of the alphabet. */
static char label_of(uint32_t index)
{
    return index == PTX_NO_INDEX ? '-' : (char)('A' + index);
}

static void test_blocks(struct test *t)
{
    static const struct {
        const char *sketch, *want;
    } cases[] = {
        {"", "A: "},
        {"A B:unbuilt C", "ABCD: "},
        {"A:?C B C:ret", "A:CB B:C C: "},
        {"A:?B B:ret", "A:B B: "},
        {"A:?ret B:exit C:trap", "A:B B: C: "},
        {"A B:?A", "AB:AC C: "},
        {"A:?Z B:ret", "A:CB B: C: "},
        {"A:*BCB B:>A C:assert D:ret", "A:BC B:A C:D D: "},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct ptx_module *module = load_sketch(t, cases[i].sketch);
        if (!module)
            continue;
        const struct ptx_function *function = ptx_find_function(module, "f");
        char got[64], *out = got;
        for (uint32_t index = 0; index < function->block_count; index++) {
            const struct ptx_basic_block *block = &function->blocks[index];
            for (uint32_t insn = block->first; insn < block->end; insn++)
                *out++ = label_of(insn);
            *out++ = ':';
            for (uint32_t way = 0; way < block->successor_count; way++)
                *out++ = label_of(function->blocks[block->successors[way]].first);
            *out++ = ' ';
        }
        *out = '\0';
        CHECK_EQ_TEXT(t, cases[i].sketch, got, cases[i].want);
        ptx_module_free(module);
    }
}

static void test_rejoins(struct test *t)
{
    /* `want` lists where each branch that can split a warp rejoins. */
    static const struct {
        const char *name, *sketch, *want;
    } cases[] = {
        {"if", "A:?C B C D:ret", "C"},
        {"if and else", "A:?D B C:>E D E F:ret", "E"},
        {"if and else, then only ret", "A:?D B C:>E D E:ret", "E"},
        {"sides that each return", "A:?D B C:ret D E:ret", "-"},
        {"a guard round the whole body", "A:?C B C:ret", "B"},
        {"a && b", "A:?D B:?D C D E:ret", "DD"},
        {"switch with fall-through", "A:*BCE B C D:>F E F G:ret", "F"},
        {"switch with a case that returns", "A:*BDE B C:>F D:>G E F G:ret", "F"},
        {"loop", "A B:?A C D:ret", "C"},
        {"loop, then only ret", "A B:?A C:ret", "C"},
        {"loop tested at the top", "A:?D B C:>A D E:ret", "D"},
        {"loop with break", "A:?D B C:?A D E:ret", "DD"},
        {"loop with continue", "A:?C B C:?A D E:ret", "CD"},
        {"nested loops", "A B C:?B D:?A E F:ret", "DE"},
        {"loops in a row", "A B:?A C D:?C E F:ret", "CE"},
        {"nested return", "A:?D B:?E C D E:ret", "DC"},
        {"nested return after work", "A:?F B:?E C D:>G E F G:ret", "FE"},
        {"nested return after a loop", "A:?G B:?F C D:?C E:>H F G H:ret", "GFE"},
        {"nested guarded ret", "A:?D B:?ret C D E:ret", "D"},
        {"nested exit", "A:?F B:?E C D:exit E F G:ret", "FE"},
        {"nested assertion", "A:?E B:?D C:assert D E F:ret", "ED"},
        {"one trap for two tests", "A:?E B:?G C:?G D E F:ret G H:trap", "ECD"},
        {"loop with a return", "A:?E B C:?A D E:ret", "BD"},
        {"loop with a return after work", "A:?G B C:?A D E F:>I G H:>I I:ret", "BD"},
        {"loop with a long assertion", "A:?D B:?A C:ret D E F:assert G:ret", "BC"},
        {"long return before a loop", "A:?H B:?G C D E F:>K G H I:?H J K:ret", "HGJ"},
        {"endless loop", "A:?C B C D:>A", "C"},
        {"endless loop with two ways back", "A B:?E C D:>B E F:>B", "B"},
        {"endless loop with a trap", "A:?D B:?E C D:>A E:trap", "DC"},
        {"loop with two entries", "A:?C B C D:?B E F:ret", "CE"},
        {"unreachable code", "A:ret B:?D C D E:?B", "DF"},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct ptx_module *module = load_sketch(t, cases[i].sketch);
        if (!module)
            continue;
        const struct ptx_function *function = ptx_find_function(module, "f");
        char got[32] = "", *out = got;
        for (const struct ptx_insn *insn = function->insns; insn < function->insns + function->insn_count;
             insn++) {
            if (insn->target_count > (insn->guard.kind == PTX_OPERAND_NONE))
                *out++ = label_of(insn->rejoin);
        }
        CHECK_EQ_TEXT(t, cases[i].name, got, cases[i].want);
        ptx_module_free(module);
    }
}

static void test_range_of_targets(struct test *t)
{
    struct ptx_module *module = load_text(
        t, "load", FUNCTION_HEAD "list: .branchtargets L<2>, L0; brx.idx r, list; L1: exit; L0: exit; }");
    if (!module)
        return;
    const struct ptx_insn *branch = ptx_find_function(module, "f")->insns;
    if (CHECK_EQ(t, "count", branch->target_count, 3))
        CHECK(t, "order", branch->targets[0] == 2 && branch->targets[1] == 1 && branch->targets[2] == 2);
    ptx_module_free(module);
}

/* A recursive walk would overflow the stack on this, and a quadratic one would take minutes. */
static void test_long_run_of_branches(struct test *t)
{
    enum { BRANCHES = 200000 };
    struct ptx_module *module = load_text(t, "load",
                                          ws_arena_printf(&t->arena, FUNCTION_HEAD "%s L: add.u32 r, r, 1; }",
                                                          repeated(t, "@p bra L;", BRANCHES)));
    if (module)
        CHECK_EQ(t, "rejoin", ptx_find_function(module, "f")->insns->rejoin, BRANCHES);
    ptx_module_free(module);
}

enum { NODES = 12, EDGES = 20 };

/* The set of nodes that node 0 reaches without passing `avoided`. */
static uint32_t reachable_without(const struct ptx_edge *edges, uint32_t avoided)
{
    uint32_t reached = avoided != 0;
    for (int step = 0; step < NODES * EDGES; step++) {
        struct ptx_edge edge = edges[step % EDGES];
        if (reached >> edge.from & 1 && edge.to != avoided)
            reached |= 1U << edge.to;
    }
    return reached;
}

static void test_dominators_against_their_definition(struct test *t)
{
    struct ws_random random = {1};
    for (int round = 0; round < 1000; round++) {
        struct ptx_edge edges[EDGES];
        for (int i = 0; i < EDGES; i++)
            edges[i] = (struct ptx_edge){ws_random_below(&random, NODES), ws_random_below(&random, NODES)};
        struct ptx_two_way_graph graph = ptx_graph_build(&t->arena, NODES, edges, EDGES);
        struct ptx_walk walk = ptx_walk_new(&t->arena, &graph.forward);
        ptx_walk_from(&walk, 0);
        const uint32_t *immediate = ptx_dominators(&t->arena, &walk, &graph.backward);
        uint32_t dominated[NODES] = {0}, reachable = reachable_without(edges, NODES);
        for (uint32_t i = 0; i < walk.count; i++) {
            for (uint32_t above = walk.preorder[i]; above != PTX_NO_INDEX; above = immediate[above])
                dominated[above] |= 1U << walk.preorder[i];
        }
        for (uint32_t node = 0; node < NODES; node++)
            CHECK_EQ_HEX(t, "dominated", dominated[node], reachable & ~reachable_without(edges, node));
    }
}

TEST_MAIN(TEST_CASE(test_blocks), TEST_CASE(test_rejoins), TEST_CASE(test_range_of_targets),
          TEST_CASE(test_long_run_of_branches), TEST_CASE(test_dominators_against_their_definition))
