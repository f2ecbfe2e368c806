add_library(ws_cli STATIC
    cache.c compile.c explain.c help.c nvcc.c option_table.c options.c parse.c program.c report_files.c run.c
    spelling.c supervisor.c
    bare/array.c bare/array_npy.c bare/array_text.c bare/buffers.c bare/element.c bare/host.c bare/kernel.c
    bare/layout.c bare/value.c
    fuzz/buffers.c fuzz/crew.c fuzz/difference.c fuzz/fuzz.c fuzz/input.c fuzz/inquiry.c fuzz/judge.c fuzz/ledger.c
    fuzz/merge.c fuzz/options.c fuzz/plan.c fuzz/replay.c fuzz/round.c fuzz/runner.c)
target_link_libraries(ws_cli PUBLIC ws_reports ws_cuda_inject Threads::Threads)

add_executable(warpsim main.c)
target_link_libraries(warpsim PRIVATE ws_cli)
add_dependencies(warpsim ws_cuda_libraries)
