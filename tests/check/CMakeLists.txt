add_library(ws_test_stage STATIC stage.c)
target_link_libraries(ws_test_stage PUBLIC ws_test_harness ws_check)

foreach(name heap rules scale streams wording)
    ws_add_test(${name} unit ws_test_stage)
endforeach()

ws_add_test(claims unit ws_check)
ws_add_test(stripe unit ws_check)
ws_add_test(property unit ws_check)
target_sources(check_property_test PRIVATE generator.c oracle.c)
target_link_options(check_property_test PRIVATE LINKER:--wrap=ws_report_race,--wrap=ws_access_value)
ws_add_test(idioms command ws_test_command)
