add_library(ws_cuda_inject STATIC elf.c inject.c)
target_link_libraries(ws_cuda_inject PUBLIC ws_base)
