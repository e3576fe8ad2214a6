# One file that runs on any Linux of this architecture: a static launcher, with a copy of regress behind it.
include(CheckCXXSourceCompiles)
find_library(REGRESS_STATIC_ZSTD libzstd.a HINTS ${libzstd_LIBDIR})
set(CMAKE_REQUIRED_LINK_OPTIONS -static)
check_cxx_source_compiles("#include <string>\nint main() { return std::stoi(\"0\"); }" REGRESS_LINKS_STATICALLY)
if(NOT REGRESS_STATIC_ZSTD OR NOT REGRESS_LINKS_STATICALLY)
  message(STATUS "No portable file: it takes static C, C++ and zstd libraries")
  return()
endif()

add_executable(regress-launcher launcher.cpp)
target_include_directories(regress-launcher PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src ${libzstd_INCLUDE_DIRS})
target_link_libraries(regress-launcher PRIVATE ${REGRESS_STATIC_ZSTD})
target_link_options(regress-launcher PRIVATE -static -s)

add_executable(regress-pack pack.cpp)
target_link_libraries(regress-pack PRIVATE regress_elsewhere)

# The GPU modules that were built go in too.
set(contents regress)
foreach(module regress-cuda regress-hip)
  if(TARGET ${module})
    list(APPEND contents ${PROJECT_BINARY_DIR}/${module}.so)
  endif()
endforeach()
set(file ${CMAKE_CURRENT_BINARY_DIR}/regress)
add_custom_command(OUTPUT ${file} COMMAND regress-pack $<TARGET_FILE:regress-launcher> $<TARGET_FILE:regress> ${file}
                   DEPENDS regress-pack regress-launcher ${contents} VERBATIM)
add_custom_target(portable ALL DEPENDS ${file})
