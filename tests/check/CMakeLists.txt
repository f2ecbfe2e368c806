ws_add_test(property unit ws_check)
target_sources(check_property_test PRIVATE generator.c oracle.c)
target_link_options(check_property_test PRIVATE LINKER:--wrap=ws_report_race,--wrap=ws_access_value)
