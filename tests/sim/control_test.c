/* Branches, guards, reconvergence and calls. */
#include "tests/sim/scene.h"

#define ACTIVE "activemask.b32 r; "

static const struct scene branches[] = {
    {"one side", "setp.lt.u32 p, lane, 8; @p bra J; mov.u32 r, 1; J:", "0*8 1*24"},
    {"both sides", ODD("p") "@!p bra E; mov.u32 r, 1; bra J; E: mov.u32 r, 2; J:", "2 1"},
    {"uniform", "setp.lt.u32 p, warp, 1; @p bra.uni J; mov.u32 r, 1; J:", "0*32 1*32", .threads = 64},
    {"loop of a lane's own length",
     "L: setp.lt.u32 p, r, lane; @!p bra J; add.u32 r, r, 1; bra L; J:", "0..31"},
    {"loop longer than a turn", "L: add.u32 r, r, 1; setp.lt.u32 p, r, 10000; @p bra L;", "10000"},
    {"nested loops",
     "mov.u32 a, 0; and.b32 c, lane, 3; O: mov.u32 b, 0; I: add.u32 r, r, 1; add.u32 b, b, 1; "
     "setp.le.u32 p, b, a; @p bra I; add.u32 a, a, 1; setp.le.u32 p, a, c; @p bra O;",
     "1 3 6 10"},
    {"loop with two entries",
     ODD("p") "@p bra B; A: add.u32 r, r, 1; B: add.u32 r, r, 10; setp.lt.u32 p, r, 30; @p bra A;", "33 32"},
    {"value from the last iteration",
     "mov.u32 a, 0; L: mov.u32 b, a; add.u32 a, a, 1; setp.le.u32 p, a, lane; @p bra L; mov.u32 r, b;",
     "0..31"},
    {"a side keeps its registers while the other runs",
     "add.u32 a, lane, 100; " ODD("p") "@p bra E; add.u32 b, lane, 7; sub.u32 r, b, lane; bra J; "
                                       "E: sub.u32 r, a, lane; J:",
     "7 100"},
    {"guards", ODD("p") "@p mov.u32 r, 1; @!p add.u32 r, r, 2;", "2 1"},
    {"guard that its instruction overwrites", ODD("p") "@p setp.eq.u32 p, lane, 1; selp.u32 r, 1, 0, p;",
     "0 1 0*30"},
    {"guarded exit", "setp.lt.u32 p, lane, 4; @p exit; " ACTIVE, "-1*4 0xfffffff0*28"},
    {"guarded return", "setp.lt.u32 p, lane, 4; @!p ret; " ACTIVE, "15*4 -1*28"},
    {"guarded access is not made", "setp.gt.u32 p, lane, 31; mov.u64 x, 0; @p ld.global.u32 r, [x];", "0"},
    {"indexed",
     "and.b32 a, lane, 3; T: .branchtargets A, B, A, C; brx.idx a, T; "
     "A: " ACTIVE "bra J; B: mov.u32 r, 1; C: add.u32 r, r, 2; J:",
     "0x55555555 3 0x55555555 2"},
    {"indexed and uniform", "T: .branchtargets A, J; brx.idx warp, T; A: mov.u32 r, 1; J:", "1*32 0*32",
     .threads = 64},
    {"index beyond the table",
     "T: .branchtargets A, J; brx.idx lane, T; A: mov.u32 r, 1; J:", .findings = "out-of-bounds 1",
     .fault = WS_FAULT_BAD_TARGET, .says = "an indexed branch takes entry 2 of a table of 2"},
};

static const struct scene joins[] = {
    {"partial warp", ACTIVE, "-1*32 0xff*8", .threads = 40},
    {"inside a side",
     "setp.lt.u32 p, lane, 8; @p bra E; " ACTIVE "bra J; "
     "E: " ACTIVE "J:",
     "0xff*8 0xffffff00*24"},
    {"after both sides", ODD("p") "@p bra E; mov.u32 r, 1; bra J; E: mov.u32 r, 2; J: " ACTIVE, "-1"},
    {"inner join",
     "setp.lt.u32 p, lane, 8; @!p bra J; " ODD("q") "@q bra I; mov.u32 r, 1; I: " ACTIVE "J:", "0xff*8 0*24"},
    {"after a loop", "L: add.u32 r, r, 1; setp.lt.u32 p, r, lane; @p bra L; " ACTIVE, "-1"},
    {"after a loop of many turns",
     "mul.lo.u32 a, lane, 500; L: add.u32 r, r, 1; setp.lt.u32 p, r, a; @p bra L; " ACTIVE, "-1"},
    {"in each iteration",
     "mov.u32 a, 0; L: setp.eq.u32 p, a, lane; @p bra C; add.u32 b, a, 1; C: activemask.b32 b; "
     "popc.b32 b, b; "
     "add.u32 r, r, b; add.u32 a, a, 1; setp.lt.u32 p, a, 4; @p bra L;",
     "128"},
    {"after a side in which lanes exit",
     "setp.lt.u32 p, lane, 8; @!p bra J; " ODD("q") "@q exit; mov.u32 r, 1; J: activemask.b32 r; "
                                                    "and.b32 r, r, 0x1ff;",
     "0x155 -1 0x155 -1 0x155 -1 0x155 -1 0x155*24"},
    {"after an indexed branch",
     "and.b32 a, lane, 1; T: .branchtargets A, B; brx.idx a, T; A: mov.u32 r, 1; bra J; B: mov.u32 r, 2; "
     "J: " ACTIVE,
     "-1"},
};

#define TWICE ".func (.reg .b32 v) twice(.reg .b32 n) { add.u32 v, n, n; ret; } "
#define NEXT ".func (.reg .b32 v) next(.reg .b32 n) { add.u32 v, n, 1; ret; } "
#define THROUGH_X "P: .callprototype (.reg .b32 _) _ (.reg .b32 _); call (r), x, (a), P; "

static const struct scene calls[] = {
    {"registers", "call (r), next, (lane);", "1..32", .module = NEXT},
    {"literal argument", "call (r), twice, (21);", "42", .module = TWICE},
    {"result over its argument", "mov.u32 r, 3; call (r), twice, (r); call (r), twice, (r);", "12",
     .module = TWICE},
    {"guarded", "mov.u32 r, 5; " ODD("p") "@p call (r), twice, (r); activemask.b32 a; add.u32 r, r, a;",
     "4 9", .module = TWICE},
    {"parameters of several sizes",
     "{ .param .align 8 .b8 in[16]; .param .b16 small; .param .align 4 .b8 back[6]; "
     "st.param.u8 [in+1], lane; "
     "st.param.u64 [in+8], 0x500000000; st.param.u16 [small], 2; call (back), f, (in, small); "
     "ld.param.u32 r, [back]; ld.param.u16 a, [back+4]; add.u32 r, r, a; }",
     "7..38",
     .module =
         ".func (.param .align 4 .b8 v[6]) f(.param .align 8 .b8 m[16], .param .b16 n) { .reg .b32 i, j; "
         "ld.param.u8 i, [m+1]; ld.param.u32 j, [m+12]; add.u32 i, i, j; st.param.u32 [v], i; "
         "ld.param.u16 i, [n]; st.param.u16 [v+4], i; ret; }"},
    {"early returns rejoin", "call (a), f, (lane); activemask.b32 r; add.u32 r, r, a;", "0*4 1*28",
     .module = ".func (.reg .b32 v) f(.reg .b32 n) { .reg .pred p; mov.u32 v, 1; setp.lt.u32 p, n, 4; "
               "@p ret; "
               "mov.u32 v, 2; ret; }"},
    {"exit in a function", "call f, (lane); " ACTIVE, "-1*4 0xfffffff0*28",
     .module = ".func f(.reg .b32 n) { .reg .pred p; setp.lt.u32 p, n, 4; @p exit; ret; }"},
    {"pointer to the caller's local",
     ".local .b32 l; cvta.local.u64 x, l; call f, (x, lane); ld.local.u32 r, [l];", "0..31",
     .module =
         ".func f(.reg .b64 to, .reg .b32 n) { .local .b32 m; st.local.u32 [m], 9; st.u32 [to], n; ret; }"},
    {"address of a parameter", "{ .param .b32 in; st.param.b32 [in], lane; call (r), f, (in); }", "0..31",
     .module =
         ".func (.reg .b32 v) f(.param .b32 n) { .reg .b64 x; mov.u64 x, n; ld.local.u32 v, [x]; ret; }"},
    {"recursion", "and.b32 a, lane, 7; call (r), fib, (a);", "0 1 1 2 3 5 8 13",
     .module = ".func (.reg .b32 v) fib(.reg .b32 n) { .reg .pred p; .reg .b32 m; .local .b32 kept; "
               "mov.u32 v, n; setp.lt.u32 p, n, 2; @p ret; sub.u32 m, n, 1; call (v), fib, (m); "
               "st.local.u32 [kept], v; sub.u32 m, n, 2; call (v), fib, (m); ld.local.u32 m, [kept]; "
               "add.u32 v, v, m; ret; }"},
    {"endless recursion", "call f;", .findings = "out-of-bounds 1", .fault = WS_FAULT_STACK,
     .says = "a thread overflows its stack", .module = ".func f() { call f; ret; }"},
    {"pointers that differ by lane",
     ODD("p") "mov.u64 x, twice; @p mov.u64 x, next; mov.u32 a, 5; " THROUGH_X "activemask.b32 a; "
              "add.u32 r, r, a;",
     "9 5", .module = TWICE NEXT},
    {"pointer from a table", "ld.global.u64 x, [table+8]; mov.u32 a, 5; " THROUGH_X, "6",
     .module = TWICE NEXT ".global .u64 table[2] = {twice, next};"},
    {"null pointer", "mov.u64 x, 0; mov.u32 a, 5; " THROUGH_X, .findings = "out-of-bounds 1",
     .fault = WS_FAULT_BAD_TARGET,
     .says = "a call goes to 0x0, which is not the address of a device function"},
    {"pointer of another signature", "mov.u64 x, f; mov.u32 a, 5; " THROUGH_X, .findings = "out-of-bounds 1",
     .fault = WS_FAULT_BAD_TARGET, .says = "reaches `f`, whose signature", .module = ".func f() { ret; }"},
};

#define WARP_0 "setp.lt.u32 p, warp, 1; "

static const struct scene refusals[] = {
    {"function that nothing defines", "call f;", .error = "`f` is called, but no PTX defines it",
     .module = ".extern .func f();"},
    {"the same, not reached", WARP_0 "@!p call f; mov.u32 r, 1;", "1", .module = ".extern .func f();"},
    {"device runtime", "call cudaDeviceSynchronize;", .error = "belongs to the device runtime",
     .module = ".extern .func cudaDeviceSynchronize();"},
    {"variable that nothing defines", "ld.global.u32 r, [v];", .error = "variable `v` is declared extern",
     .module = ".extern .global .b32 v;"},
    {"the same, not reached", WARP_0 "@p bra J; ld.global.u32 r, [v]; J:", "0",
     .module = ".extern .global .b32 v;"},
    {"unsupported instruction", "tcgen05.wait::ld.sync.aligned;", .error = "tcgen05"},
    {"the same, jumped over", WARP_0 "@p bra J; tcgen05.wait::ld.sync.aligned; J: mov.u32 r, 1;", "1"},
    {"the same, guarded", WARP_0 "@!p tcgen05.wait::ld.sync.aligned; mov.u32 r, 1;", "1"},
};

#define SPLIT "setp.lt.u32 p, lane, 8; @p bra J;\n"

static const struct scene convergence[] = {
    {"inside a branch", SPLIT "st.global.u32 [zeros], 1;\nJ: mov.u32 r, 1;", "1", "not-converged 2 1 3",
     .converged_line = 2,
     .report = "a warp reaches (1) without lanes 0-7, since it parted at (2)\n"
               "line 2: reached with lanes 8-31 by thread 8 of block 0\n"
               "line 1: branch taken by thread 8 of block 0\n"
               "line 3: lanes 0-7 are here, reached by thread 0 of block 0\n"
               "help: move the line out of the branch, or call `__syncwarp()` in all lanes before it\n"},
    {"after the join", SPLIT "st.global.u32 [zeros], 1;\nJ: mov.u32 r, 1;", "1", .converged_line = 3},
    {"in a function that one side calls", SPLIT "call f;\nJ: mov.u32 r, 1;", "1", "not-converged 1 2 4",
     .converged_line = 1, .module = ".func f() { membar.gl; ret; }\n"},
    {"late iterations", "L: add.u32 r, r, 1;\nmembar.gl;\nsetp.lt.u32 p, r, lane; @p bra L;\nmembar.gl;",
     .findings = "not-converged 2 3 4", .converged_line = 2},
    {"a branch that splits no warp", WARP_0 "@p bra J;\nmembar.gl;\nJ:", "0", .converged_line = 2,
     .threads = 64},
    {"lanes that have exited", "setp.lt.u32 p, lane, 8; @p ret;\nmembar.gl;", "-1*8 0*24",
     "not-converged 2 1", .converged_line = 2},
    {"partial warp", "\nmembar.gl;", "0", .converged_line = 2, .threads = 7},
    {"the line's own guard", ODD("p") "\n@p call (r), next, (1);", "0 2", .converged_line = 2,
     .module = NEXT},
    {"the line's own branch", ODD("p") "\n@p bra J; membar.gl; J:\n", "0", .converged_line = 2},
};

PLAY(branches)
PLAY(joins)
PLAY(calls)
PLAY(refusals)
PLAY(convergence)

TEST_MAIN(TEST_CASE(test_branches), TEST_CASE(test_joins), TEST_CASE(test_calls), TEST_CASE(test_refusals),
          TEST_CASE(test_convergence))
