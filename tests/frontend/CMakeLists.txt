add_library(ws_test_load STATIC load.c)
target_link_libraries(ws_test_load PUBLIC ws_frontend ws_test_harness)
pkg_check_modules(TEST_COMPRESSION REQUIRED IMPORTED_TARGET libzstd liblz4)

foreach(name syntax dialect instruction module inlining flow damage)
    ws_add_test(${name} unit ws_test_load)
endforeach()
ws_add_test(fatbin unit ws_test_load PkgConfig::TEST_COMPRESSION)
