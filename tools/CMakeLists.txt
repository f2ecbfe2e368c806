# What runs inside the program's process. It needs no library beyond the rooms before it.
add_library(ws_tools STATIC channel.c host_stack.c interrupt.c message.c session.c uplink.c)
target_link_libraries(ws_tools PUBLIC ws_check ws_sim ws_frontend ws_base)

# What runs in the command: collecting the results, and the reports.
pkg_check_modules(REPORTS REQUIRED IMPORTED_TARGET jansson libdw)
add_library(ws_reports STATIC collector.c json_report.c names.c results.c sources.c symbols.c terminal.c
                              text_report.c)
target_link_libraries(ws_reports PUBLIC ws_tools PRIVATE PkgConfig::REPORTS)
