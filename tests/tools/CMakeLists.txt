foreach(name message output report shrink suppressions wording)
    ws_add_test(${name} unit ws_reports ws_test_command)
endforeach()
