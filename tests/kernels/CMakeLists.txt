# The emulated GPU as a module, for the tests of the command line. It runs kernels as the CPU back end does.
add_library(regress-emulated MODULE emulated_back_end.cpp emulated_runtime.cpp)
target_compile_definitions(regress-emulated PRIVATE REGRESS_EMULATE_QUICKLY)
target_link_libraries(regress-emulated PRIVATE regress_kernels)
set_target_properties(regress-emulated PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY modules)

add_library(fake-nvml MODULE fake_nvml.cpp)

add_library(kernel_test_cases OBJECT
  devices.cpp device_test.cpp health_test.cpp runtime_test.cpp thread_pool_test.cpp
  ../variants/capture_test.cpp ../variants/cat_test.cpp ../variants/dispatch_test.cpp ../variants/families_test.cpp
  ../variants/tensor_test.cpp ../variants/tile_test.cpp ../variants/timing_test.cpp)
target_include_directories(kernel_test_cases PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(kernel_test_cases PUBLIC regress_measure Catch2::Catch2WithMain)
target_compile_definitions(kernel_test_cases PRIVATE REGRESS_FAKE_NVML="$<TARGET_FILE:fake-nvml>")
target_compile_options(kernel_test_cases PRIVATE -O0)
regress_precompile(kernel_test_cases ${PROJECT_SOURCE_DIR}/tests/support/catch.hpp)

# The tests for a real device, which scripts/gpu-check runs. CUDA does not start under AddressSanitizer.
add_executable(kernel-check EXCLUDE_FROM_ALL emulated_back_end.cpp emulated_runtime.cpp)
target_link_libraries(kernel-check PRIVATE kernel_test_cases regress_variants)

# The same tests, with the kernels and their launch code compiled again under the sanitizers.
get_target_property(kernel_sources regress_kernels SOURCES)
get_target_property(variant_sources regress_variants SOURCES)
list(TRANSFORM kernel_sources PREPEND ${PROJECT_SOURCE_DIR}/kernels/)
add_executable(kernel-tests emulated_back_end.cpp emulated_runtime.cpp ${kernel_sources} ${variant_sources})
target_include_directories(kernel-tests PRIVATE ${PROJECT_BINARY_DIR}/variants)
target_link_libraries(kernel-tests PRIVATE kernel_test_cases Threads::Threads ${CMAKE_DL_LIBS})
regress_precompile(kernel-tests)
add_dependencies(kernel-tests fake-nvml)
include(CheckLinkerFlag)
check_linker_flag(CXX -fsanitize=address,undefined REGRESS_HAS_SANITIZERS)  # clang's are a package apart
if(REGRESS_HAS_SANITIZERS AND NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)
  target_compile_options(kernel-tests PRIVATE -O1 -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_link_options(kernel-tests PRIVATE -fsanitize=address,undefined)
endif()
set_target_properties(kernel-check kernel-tests PROPERTIES EXPORT_COMPILE_COMMANDS OFF)  # linted once is enough
catch_discover_tests(kernel-tests)

foreach(back_end cuda hip)
  string(TOUPPER ${back_end} name)
  if(TARGET regress-${back_end})
    list(GET REGRESS_${name}_TARGETS -1 target)
    add_test(NAME "on ${back_end} only the spilled kernel keeps anything in private memory"
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-private-memory ${back_end} ${REGRESS_${name}_COMPILER} ${target})
  endif()
endforeach()
