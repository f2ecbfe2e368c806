add_library(ws_test_litmus STATIC litmus.c)
target_link_libraries(ws_test_litmus PUBLIC ws_test_rig)
# A row of a table gives its first fields in order, and leaves out the rest.
target_compile_options(ws_test_litmus PUBLIC -Wno-missing-field-initializers)

ws_add_test(caches unit ws_memory)
ws_add_test(litmus unit ws_test_litmus)
ws_add_test(run unit ws_test_litmus ws_check)
ws_add_test(corpus command ws_test_command)
