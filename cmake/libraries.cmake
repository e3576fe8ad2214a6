# Most of a build's time would go into reading the same standard headers again and again.
set(common_headers <algorithm> <array> <chrono> <cmath> <deque> <filesystem> <functional> <map> <memory> <optional>
                   <set> <span> <sstream> <string> <unordered_map> <variant> <vector> <fmt/core.h>)

# regress_precompile(TARGET HEADER...): those, and further headers, for a target with flags of its own.
function(regress_precompile target)
  if(REGRESS_QUICK_BUILD)
    target_precompile_headers(${target} PRIVATE ${common_headers} ${ARGN})
  endif()
endfunction()

# regress_library(NAME SOURCES file... USES target...): one folder's code, as regress_NAME.
function(regress_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  add_library(regress_${name} STATIC ${arg_SOURCES})
  target_include_directories(regress_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR})
  target_link_libraries(regress_${name} PUBLIC fmt::fmt regress::variants ${arg_USES})
  if(name MATCHES "^(util|variants)$")  # the variants' flags differ
    regress_precompile(regress_${name})
  elseif(REGRESS_QUICK_BUILD)
    target_precompile_headers(regress_${name} REUSE_FROM regress_util)
  endif()
endfunction()

# regress_layer(FOLDER USES folder... LIBRARIES target...): the same for all sources in a folder of src/.
function(regress_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LIBRARIES")
  cmake_path(GET folder FILENAME name)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  list(TRANSFORM arg_USES REPLACE "^(.*/)?(.+)$" "regress_\\2")
  regress_library(${name} SOURCES ${sources} USES ${arg_USES} ${arg_LIBRARIES})
  target_compile_options(regress_${name} PRIVATE $<$<CONFIG:Release>:-O2>)  # -O3 is for what gets timed
  if(REGRESS_QUICK_BUILD)
    set_target_properties(regress_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endif()
endfunction()

# regress_embed_page(TARGET FOLDER FILE...): the page's style and its scripts become one string each.
function(regress_embed_page target folder)
  foreach(file IN LISTS ARGN)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${file})
    file(READ ${folder}/${file} text)
    if(file MATCHES "css$")
      string(APPEND page_style "${text}")
    else()
      string(APPEND page_script "${text}")
    endif()
  endforeach()
  configure_file(${folder}/assets.cpp.in page_assets.cpp @ONLY)
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page_assets.cpp)
endfunction()

# regress_embed_script(TARGET SCRIPT TEMPLATE): the script becomes a string, named in the template after its file.
function(regress_embed_script target script template)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script})
  cmake_path(GET script STEM name)
  file(READ ${script} ${name}_script)
  configure_file(${template} ${name}_script.cpp @ONLY)
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}_script.cpp)
endfunction()
