# Found by pattern, so that a new family is its folder and one line in table.cpp.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} */family.hpp)
list(TRANSFORM headers REPLACE ".+" "#include \"\\0\"")
list(JOIN headers "\n" includes)
file(CONFIGURE OUTPUT family_headers.hpp CONTENT "${includes}\n")

regress_library(variants SOURCES ${sources} USES regress_kernels regress_measure)
target_include_directories(regress_variants PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# No module links these, and thread-local variables cost more in code that one could.
set_target_properties(regress_variants PROPERTIES POSITION_INDEPENDENT_CODE OFF)
