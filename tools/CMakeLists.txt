# What runs inside the program's process. It needs no library beyond the rooms before it.
file(GLOB_RECURSE observer_sources CONFIGURE_DEPENDS debug/*.c picture/*.c trace/*.c)
add_library(ws_tools STATIC ${observer_sources}
    budget.c channel.c host_stack.c interrupt.c leaks.c message.c names.c selection.c session.c sources.c uplink.c
    terminal.c profile/registers.c fuzz/forks.c fuzz/stores.c fuzz/trials.c fuzz/witness.c)
target_link_libraries(ws_tools PUBLIC ws_check ws_sim ws_frontend ws_base)

# What runs in the command: collecting the results, and the reports.
pkg_check_modules(REPORTS REQUIRED IMPORTED_TARGET jansson libdw)
add_library(ws_reports STATIC
    collector.c dialect.c explanations.c forecast.c json.c json_report.c launch_groups.c omissions.c remarks.c
    repository.c results.c sarif_report.c suppression_file.c suppressions.c symbols.c text_report.c
    fuzz/campaign.c fuzz/campaign_json.c fuzz/evidence.c fuzz/output.c fuzz/report_reader.c fuzz/results.c
    fuzz/shard.c fuzz/shrink.c profile/json.c profile/text.c profile/timeline.c)
target_link_libraries(ws_reports PUBLIC ws_tools PRIVATE PkgConfig::REPORTS)

# The explanations become the initialiser of an array.
file(READ explanations.txt explanations HEX)
string(REGEX REPLACE "(..)" "0x\\1," explanations "${explanations}")
file(CONFIGURE OUTPUT explanations.inc CONTENT "${explanations}\n")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS explanations.txt)
target_include_directories(ws_reports PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_subdirectory(capsule)
add_subdirectory(compare)
add_subdirectory(html)
