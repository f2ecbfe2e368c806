foreach(name options values)
    ws_add_test(${name} unit ws_cli ws_test_command)
endforeach()
foreach(name bare campaign fuzz lines program rooms sources verdict)
    ws_add_test(${name} command ws_test_command)
endforeach()
ws_add_test(explain command ws_test_command ws_reports)

# The cases of tests/corpus/bugs that must hold. Add a line as a checker learns one.
set(found_bugs
    aba_free_list_hands_out_node_twice
    atomic_counter_reset_by_plain_store
    block_scoped_atomic_across_blocks
    check_then_act_overdraws_page_pool
    cub_temp_storage_reused
    double_buffer_barrier_misplaced
    dynamic_shared_sized_in_elements
    float_atomic_sum_depends_on_order
    global_war_inplace_shift
    global_waw_inclusive_row_end
    grid_barrier_needs_coresidency
    last_block_reduction_missing_fence
    local_array_overflow_top_k
    lock_release_missing_fence
    named_barrier_counts_whole_block
    race_only_on_contended_lock_path
    seed0_activemask_assumed_full
    seed0_lane0_alloc_read_before_reconvergence
    seed1_flag_overwritten_after_continue
    seed2_signed_byte_table_index
    seed3_misaligned_16_byte_struct
    seed3_unchecked_launch_too_many_threads
    seed4_cross_block_stale_read_no_fence
    seed4_last_warp_reduction_no_sync
    seed4_last_warp_reduction_volatile
    seed4_shared_read_out_of_bounds
    shared_offsets_overflow_into_neighbour
    shared_raw_transpose_missing_barrier
    shared_waw_clear_overwrites_scatter
    shuffle_full_mask_in_partial_warp
    streams_consumer_missing_event
    subword_byte_update_rewrites_word
    syncthreads_inside_bounds_check
    uninitialized_accumulator_partly_cleared
    use_after_free_view_of_grown_buffer
    warp_spin_lock_under_lockstep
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
