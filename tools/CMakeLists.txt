# What runs inside the program's process. It needs no library beyond the rooms before it.
add_library(ws_tools STATIC channel.c host_stack.c interrupt.c message.c session.c uplink.c)
target_link_libraries(ws_tools PUBLIC ws_check ws_sim ws_frontend ws_base ${CMAKE_DL_LIBS})
