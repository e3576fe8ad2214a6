# The layers, lowest first. Each folder is a library, and may include only the folders that its USES names.
# tests/architecture/layers_test.py holds the code to these lines.
regress_layer(util LIBRARIES PkgConfig::re2 PkgConfig::utf8proc)
regress_layer(results USES util)
regress_layer(stats USES util results LIBRARIES Boost::headers)
regress_layer(shell USES util)
regress_layer(trace USES util LIBRARIES Threads::Threads)
regress_layer(process USES util results shell trace LIBRARIES Boost::headers Threads::Threads)
regress_layer(formats USES util results stats LIBRARIES nlohmann_json::nlohmann_json pugixml::pugixml ZLIB::ZLIB)
regress_layer(search USES util results stats LIBRARIES Eigen3::Eigen)
regress_layer(layout USES util stats process LIBRARIES PkgConfig::libelf)
regress_layer(device_code USES util results layout LIBRARIES nlohmann_json::nlohmann_json PkgConfig::liblz4
              PkgConfig::libzstd ZLIB::ZLIB)
regress_layer(profile USES util results stats process LIBRARIES PkgConfig::libdw)
regress_layer(explain USES util results stats)
regress_layer(git USES util results shell process LIBRARIES PkgConfig::libgit2)
regress_layer(packages USES util results shell process formats git LIBRARIES nlohmann_json::nlohmann_json)
regress_layer(store USES util results stats shell process formats LIBRARIES SQLiteCpp)
regress_layer(measure USES util results stats shell trace process formats)
regress_layer(report USES util results stats shell formats store)
regress_layer(settings USES util results stats shell process formats git)
regress_layer(executors USES util process formats store measure settings)
regress_layer(elsewhere USES util results shell process formats git store measure settings executors LIBRARIES
              nlohmann_json::nlohmann_json PkgConfig::libzstd ZLIB::ZLIB)
regress_layer(plan USES util results stats shell process git packages measure settings)
regress_layer(isolation USES util results shell trace process git store)
regress_layer(build USES util results shell process layout git store settings plan isolation)
regress_layer(workflows/job USES util results stats shell trace process formats layout device_code profile explain git
              measure settings plan isolation build)
regress_layer(workflows/compare USES util results stats shell formats explain measure settings isolation
              workflows/job)
regress_layer(workflows/bisect USES util results stats shell process search layout git packages store measure
              settings plan build workflows/job)
regress_layer(workflows/baseline USES util results stats shell process git store measure settings plan isolation
              workflows/job workflows/compare)
regress_layer(workflows/history USES util results stats shell process formats git store settings plan)
regress_layer(workflows/ci USES util results stats formats search git store settings plan build workflows/job
              workflows/bisect workflows/baseline workflows/history)
regress_layer(cli USES util results stats shell process formats git store measure report settings executors elsewhere
              plan isolation build workflows/job workflows/compare workflows/bisect workflows/baseline workflows/history
              workflows/ci LIBRARIES CLI11::CLI11)

# These only decide and wait, so lighter optimisation costs no speed, and saves a third of their build.
foreach(name layout device_code profile explain git packages store settings executors elsewhere plan build isolation job compare bisect baseline ci cli)
  target_compile_options(regress_${name} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()

# Reading a large file is mostly the JSON parser's inner loop, which g++ inlines only at -O3.
# After a header that was precompiled at -O2 it does not.
set_source_files_properties(formats/json_tape.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>
                            SKIP_PRECOMPILE_HEADERS ON)

# Unoptimised, g++ 12 cannot compile Eigen's intrinsics after a precompiled header.
set_target_properties(regress_search PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)

# From its headers alone, so that the program has one library fewer to load.
foreach(name settings packages)
  target_include_directories(regress_${name} SYSTEM PRIVATE
    $<TARGET_PROPERTY:tomlplusplus::tomlplusplus,INTERFACE_INCLUDE_DIRECTORIES>)
endforeach()
target_compile_definitions(regress_job PUBLIC REGRESS_VERSION="${PROJECT_VERSION}")
regress_embed_script(regress_layout layout/stand_in.sh layout/stand_in_script.cpp.in)
regress_embed_script(regress_build build/python_layer.py build/python_layer_script.cpp.in)
regress_embed_script(regress_elsewhere elsewhere/far_shell.sh elsewhere/far_shell_script.cpp.in)
regress_embed_script(regress_ci ${PROJECT_SOURCE_DIR}/configs/ci/github.yml workflows/ci/github_job.cpp.in)
regress_embed_script(regress_ci ${PROJECT_SOURCE_DIR}/configs/ci/gitlab.yml workflows/ci/gitlab_job.cpp.in)
regress_embed_script(regress_measure measure/suite_asv.py measure/suite_asv.cpp.in)
regress_embed_script(regress_measure measure/suite_node.mjs measure/suite_node.cpp.in)
regress_embed_page(regress_report report/page page.css dom.js charts.js table.js explanation.js sections.js main.js)

add_executable(regress cli/main.cpp)
target_link_libraries(regress PRIVATE regress_variants regress_cli)
set_target_properties(regress PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# From sources, since the layers' libraries would bring in all that those link.
add_executable(regress-profiler process/proc_files.cpp util/folders.cpp util/strings.cpp profile/main.cpp
  profile/memory_tracker.cpp profile/mounts.cpp profile/profiler.cpp profile/python_stacks.cpp profile/recording.cpp
  profile/stack_sampler.cpp profile/stalls.cpp profile/tracer.cpp profile/unwinder.cpp profile/waits.cpp)
target_include_directories(regress-profiler PRIVATE . ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(regress-profiler PRIVATE fmt::fmt-header-only Boost::headers PkgConfig::libdw)
target_compile_options(regress-profiler PRIVATE $<$<CONFIG:Release>:-O1>)
include(CheckLinkerFlag)
check_linker_flag(CXX "-static-libstdc++;-static-libgcc" REGRESS_HAS_STATIC_LIBSTDCXX)
if(REGRESS_HAS_STATIC_LIBSTDCXX)
  target_link_options(regress-profiler PRIVATE -static-libstdc++ -static-libgcc)
endif()
set_target_properties(regress-profiler PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} UNITY_BUILD ON
                      UNITY_BUILD_BATCH_SIZE 0)
add_dependencies(regress regress-profiler)
