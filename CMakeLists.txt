cmake_minimum_required(VERSION 3.22)
project(regress VERSION 0.1.0 DESCRIPTION "Finds performance regressions, and the commit behind them" LANGUAGES CXX)

option(REGRESS_TESTS "Build the tests and benchmarks" ON)
option(REGRESS_FUZZ "Link the fuzzer, for scripts/fuzz" OFF)
option(REGRESS_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# So that a module can link the libraries. Without interposition, the code is as quick as a program's.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-fno-semantic-interposition)

# Designated initialisers that leave out defaulted members are the house style.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict)  # a false alarm on "text" + std::string: GCC bug 105651
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  add_compile_options(-Wno-deprecated-declarations)  # raised inside libstdc++ 12's own stable_sort
endif()
if(REGRESS_WERROR)
  add_compile_options(-Werror)
endif()

find_package(Boost REQUIRED CONFIG)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(pugixml REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus REQUIRED)
pkg_check_modules(libgit2 REQUIRED IMPORTED_TARGET libgit2)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)

# regress_library(NAME SOURCES file... USES target...): one folder's code, as regress_NAME.
function(regress_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  add_library(regress_${name} STATIC ${arg_SOURCES})
  target_include_directories(regress_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR})
  target_link_libraries(regress_${name} PUBLIC fmt::fmt ${arg_USES})
endfunction()

foreach(folder text results stats search process measure formats store cluster repo config report job bisect baseline history ci cli)
  add_subdirectory(src/${folder})
endforeach()
add_subdirectory(kernels)
add_subdirectory(variants)
include(cmake/install.cmake)
include(cmake/packages.cmake)

if(REGRESS_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
  include(cmake/gpu_check_bundle.cmake)
endif()
