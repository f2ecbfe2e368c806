foreach(name containers messages file library)
    ws_add_test(${name} unit)
endforeach()
