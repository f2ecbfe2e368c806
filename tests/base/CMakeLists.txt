foreach(name containers messages file)
    ws_add_test(${name} unit)
endforeach()
