find_package(Catch2 REQUIRED)
include(Catch)

# bench/ uses it too.
add_library(regress_simulation STATIC support/gate_simulation.cpp support/series.cpp support/simulation.cpp)
target_link_libraries(regress_simulation PUBLIC regress_ci regress_search)

add_executable(regress-tests
  support/sandbox.cpp
  util/text_test.cpp
  results/file_names_test.cpp
  results/units_test.cpp
  layout/padding_test.cpp layout/relinker_test.cpp
  stats/layout_test_test.cpp stats/early_look_test.cpp stats/martingales_test.cpp stats/change_points_test.cpp stats/series_changes_test.cpp history/trends_test.cpp stats/coin_test_test.cpp stats/paired_test_test.cpp stats/unpaired_test_test.cpp
  search/confirmer_test.cpp search/culprit_search_test.cpp search/commit_paths_test.cpp search/switch_sets_test.cpp
  search/single_run_search_test.cpp search/smallest_set_test.cpp
  process/global_lock_test.cpp process/counted_launch_test.cpp trace/file_trace_test.cpp process/launch_test.cpp shell/words_test.cpp
  process/sliced_launch_test.cpp measure/slice_check_test.cpp measure/catalog_reader_test.cpp measure/large_suite_test.cpp
  measure/answer_test.cpp measure/layout_check_test.cpp measure/batches_test.cpp measure/comparison_test.cpp measure/extractor_test.cpp measure/pooling_test.cpp measure/system_facts_test.cpp
  settings/config_test.cpp settings/options_test.cpp
  explain/attribution_test.cpp explain/suspects_test.cpp profile/function_names_test.cpp
  bisect/hunk_needs_test.cpp ci/gate_test.cpp
  device_code/occupancy_test.cpp device_code/kernel_suite_test.cpp cli/kernels_test.cpp
  executors/agents_test.cpp packages/lists_test.cpp packages/mix_test.cpp packages/versions_test.cpp cli/setup_test.cpp cli/pin_test.cpp
  formats/profiles_test.cpp formats/readers_test.cpp formats/series_test.cpp formats/tables_test.cpp
  formats/any_table_test.cpp formats/load_tests_test.cpp cli/limits_test.cpp
  git/changes_test.cpp git/authorship_test.cpp git/build_files_test.cpp git/repository_test.cpp
  store/baselines_test.cpp store/cache_test.cpp store/history_test.cpp store/journal_test.cpp
  report/formats_test.cpp report/report_test.cpp
  cli/baseline_test.cpp cli/bisect_cost_test.cpp cli/bisect_graph_test.cpp cli/bisect_list_test.cpp cli/bisect_test.cpp
  cli/build_cache_test.cpp cli/ci_test.cpp cli/compare_test.cpp cli/configured_test.cpp cli/history_command_test.cpp
  cli/build_inputs_test.cpp cli/ci_budget_test.cpp cli/ci_config_test.cpp cli/init_test.cpp cli/init_kinds_test.cpp cli/isolation_builds_test.cpp cli/isolation_test.cpp
  cli/layouts_test.cpp cli/live_suite_test.cpp cli/result_files_test.cpp cli/resume_test.cpp cli/same_output_test.cpp cli/server_test.cpp
  cli/everyday_test.cpp cli/explain_test.cpp cli/hunks_test.cpp cli/profiler_test.cpp cli/take_test.cpp cli/usage_test.cpp
  cli/option_table_test.cpp cli/ci_files_test.cpp cli/ci_branches_test.cpp cli/neighbours_test.cpp cli/variant_test.cpp)
target_link_libraries(regress-tests PRIVATE regress_ci regress_executors regress_history regress_report regress_simulation Catch2::Catch2WithMain)
target_compile_definitions(regress-tests PRIVATE
  REGRESS_PROGRAM="$<TARGET_FILE:regress>" REGRESS_SOURCE="${PROJECT_SOURCE_DIR}"
  REGRESS_TEST_MODULES="$<TARGET_FILE_DIR:regress-emulated>")
# The tests spend their time in the libraries, and compile in half the time unoptimised.
target_compile_options(regress-tests PRIVATE -O0)
regress_precompile(regress-tests ${CMAKE_CURRENT_SOURCE_DIR}/support/catch.hpp)
add_dependencies(regress-tests regress regress-emulated)
catch_discover_tests(regress-tests PROPERTIES SKIP_REGULAR_EXPRESSION "This test was skipped")

# A user's program. Its GPU is the emulated one.
add_executable(own-variants variants/own_variants.cpp kernels/emulated_runtime.cpp)
target_include_directories(own-variants PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(own-variants PRIVATE regress::variants Threads::Threads)
target_compile_options(own-variants PRIVATE -O1)

# Compiled always, so that it keeps up. Only scripts/fuzz links it.
add_library(fuzz_readers OBJECT fuzz/readers.cpp)
target_link_libraries(fuzz_readers PUBLIC regress_formats)
if(REGRESS_FUZZ)
  add_executable(fuzz-readers)
  target_link_libraries(fuzz-readers PRIVATE fuzz_readers -fsanitize=fuzzer)
endif()

add_subdirectory(kernels)

add_test(NAME "the PyTorch families give a value" COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/configs/run-pytorch-scripts $<TARGET_FILE:regress>)
set_tests_properties("the PyTorch families give a value" PROPERTIES SKIP_RETURN_CODE 77)

# Each is skipped, whole or in part, where the programs that it needs are missing.
foreach(check IN ITEMS architecture/layers_test report/page_test settings/schema_test ci/jobs_test git/formats_test formats/drivers_test docs/examples_test
                       faults/kill_test faults/storage_test faults/surroundings_test
                       variants/own_programs_test variants/examples_test install/completions_test install/install_test release/contract_test
                       packages/python_test packages/conda_test packages/npm_test
                       elsewhere/via_test elsewhere/venues_test elsewhere/ssh_test elsewhere/roots_test)
  string(REPLACE / . module tests/${check})
  add_test(NAME ${check} COMMAND /usr/bin/python3 -B -m ${module} $<TARGET_FILE:regress> WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${check} PROPERTIES SKIP_RETURN_CODE 77 COST 100)
endforeach()

add_test(NAME "against a real Slurm (needs root and scripts/deps --slurm)"
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/executors/with-slurm /usr/bin/python3 -B -m tests.executors.slurm_test
          $<TARGET_FILE:regress> $<TARGET_FILE_DIR:regress-emulated>
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties("against a real Slurm (needs root and scripts/deps --slurm)" PROPERTIES SKIP_RETURN_CODE 77 COST 1000)
