cmake_minimum_required(VERSION 3.22)
project(regress VERSION 0.1.0 DESCRIPTION "Finds performance regressions, and the commit behind them" LANGUAGES CXX)

add_subdirectory(include)
option(REGRESS_TOOL "Build the program, and not only provide the header for variants" ${PROJECT_IS_TOP_LEVEL})
if(NOT REGRESS_TOOL)
  return()
endif()

option(REGRESS_TESTS "Build the tests and benchmarks" ON)
option(REGRESS_FUZZ "Link the fuzzer, for scripts/fuzz" OFF)
option(REGRESS_WERROR "Treat compiler warnings as errors" OFF)
option(REGRESS_QUICK_BUILD "Precompile standard headers, and compile each folder of src/ as one source" ON)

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
  # False alarms inside std::string, as on "text" + std::string: GCC bug 105651.
  add_compile_options(-Wno-restrict -Wno-array-bounds -Wno-stringop-overflow)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  add_compile_options(-Wno-deprecated-declarations)  # raised inside libstdc++ 12's own stable_sort
endif()
if(REGRESS_WERROR)
  add_compile_options(-Werror)
endif()

find_package(Boost REQUIRED CONFIG)
find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(pugixml REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(SQLiteCpp REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)

pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw)
pkg_check_modules(libelf REQUIRED IMPORTED_TARGET libelf)
pkg_check_modules(libgit2 REQUIRED IMPORTED_TARGET libgit2)
pkg_check_modules(liblz4 REQUIRED IMPORTED_TARGET liblz4)
pkg_check_modules(libzstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)

include(cmake/libraries.cmake)
add_subdirectory(src)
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
