add_library(ws_test_rig STATIC rig.c)
target_link_libraries(ws_test_rig PUBLIC ws_sim ws_test_harness)
