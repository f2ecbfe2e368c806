ws_add_test(inject unit ws_cuda_inject ws_test_command)
add_dependencies(cuda_inject_test warpsim-cudart13)

ws_add_test(loading command ws_test_command)
ws_add_test(runtime command ws_test_command)
