ws_add_test(allocator unit ws_memory ws_base)
ws_add_test(shadow unit ws_memory ws_base)
