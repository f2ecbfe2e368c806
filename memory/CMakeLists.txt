add_library(ws_memory STATIC caches.c history.c image.c memory.c shadow.c)
target_link_libraries(ws_memory PUBLIC ws_base)
