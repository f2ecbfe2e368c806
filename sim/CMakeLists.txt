file(GLOB sources CONFIGURE_DEPENDS *.c decode/*.c run/*.c sched/*.c sched/policies/*.c undefined/*.c weak/*.c)
add_library(ws_sim STATIC ${sources})
target_link_libraries(ws_sim PUBLIC ws_memory ws_frontend ws_base m)
add_subdirectory(isa)
