foreach(name message report wording)
    ws_add_test(${name} unit ws_reports)
endforeach()
