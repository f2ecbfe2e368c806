add_library(ws_test_kernels STATIC kernels.c)
target_link_libraries(ws_test_kernels PUBLIC ws_test_rig)

foreach(name policies released search token)
    ws_add_test(${name} unit ws_test_kernels)
endforeach()
