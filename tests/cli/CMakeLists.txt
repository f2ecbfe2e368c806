foreach(name options values)
    ws_add_test(${name} unit ws_cli ws_test_command)
endforeach()
foreach(name bare program rooms sources verdict)
    ws_add_test(${name} command ws_test_command)
endforeach()
ws_add_test(explain command ws_test_command ws_reports)

# The cases of tests/corpus/bugs that must be found. Add a line as a checker learns one.
set(found_bugs
    seed1_flag_overwritten_after_continue
    seed2_signed_byte_table_index
    seed3_misaligned_16_byte_struct
    seed3_unchecked_launch_too_many_threads
    seed4_last_warp_reduction_no_sync
    seed4_shared_read_out_of_bounds
)

add_executable(corpus_test corpus_test.c)
target_link_libraries(corpus_test PRIVATE ws_test_command)
set_target_properties(corpus_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(command_tests corpus_test)

function(ws_add_corpus_test sort name)
    add_test(NAME corpus/${name} COMMAND corpus_test ${sort})
    set_tests_properties(corpus/${name} PROPERTIES
        ENVIRONMENT CORPUS_CASE=${sort}s/${name} LABELS command SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()

file(GLOB programs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/corpus/programs/*.cu)
foreach(source ${programs})
    file(STRINGS ${source} is_core REGEX "^// tier: core$")
    get_filename_component(name ${source} NAME_WE)
    if(is_core)
        ws_add_corpus_test(program ${name})
    endif()
endforeach()
foreach(name ${found_bugs})
    ws_add_corpus_test(bug ${name})
endforeach()
