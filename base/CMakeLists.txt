add_library(ws_base STATIC alloc.c arena.c demangle.c error.c file.c finding.c gpu.c library.c map.c text.c)
# The C++ runtime is linked for its demangler alone.
target_link_libraries(ws_base PUBLIC -l:libstdc++.so.6 m)
