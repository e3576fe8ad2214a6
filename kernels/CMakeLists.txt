regress_library(kernels
  SOURCES back_ends.cpp launch.cpp
          cpu/cat.cpp cpu/cat_tuned.cpp cpu/device.cpp cpu/elementwise.cpp cpu/matrix.cpp cpu/queue.cpp
          cpu/thread_pool.cpp cpu/tile.cpp
  USES regress_process Threads::Threads ${CMAKE_DL_LIBS})

# regress_find_compiler(NAME PROGRAM HINT...): sets REGRESS_NAME_COMPILER and `wanted`, as REGRESS_NAME says.
function(regress_find_compiler name program)
  set(REGRESS_${name} AUTO CACHE STRING "Build the ${name} back end: ON, OFF, or AUTO if there is ${program}")
  set(wanted FALSE PARENT_SCOPE)
  if(NOT REGRESS_${name})
    return()
  endif()
  find_program(REGRESS_${name}_COMPILER ${program} PATHS ${ARGN} PATH_SUFFIXES bin)
  if(REGRESS_${name}_COMPILER)
    set(wanted TRUE PARENT_SCOPE)
  else()
    regress_do_without(${name} "${program} was not found")
  endif()
endfunction()

function(regress_do_without name reason)
  if(NOT REGRESS_${name} STREQUAL AUTO)
    message(FATAL_ERROR "REGRESS_${name} is ${REGRESS_${name}}, but ${reason}; mend that, or set it to OFF")
  endif()
  message(STATUS "No ${name} back end: ${reason}")
endfunction()

# regress_module(NAME SOURCE COMPILER ARGUMENT...): regress-NAME.so, beside the program. A custom command, since
# CMake's own support finds neither Debian's hipcc nor C++20 in a newer nvcc.
function(regress_module name source)
  set(module ${PROJECT_BINARY_DIR}/regress-${name}.so)
  add_custom_command(OUTPUT ${module}
    COMMAND ${ARGN} ${regress_gpu_flags} -shared -MD -MF ${name}.d -MT ${module}
            ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${module}
    DEPENDS ${source} DEPFILE ${CMAKE_CURRENT_BINARY_DIR}/${name}.d
    COMMENT "Building the ${name} back end" VERBATIM)
  add_custom_target(regress-${name} DEPENDS ${module})
  add_dependencies(regress regress-${name})
  install(FILES ${module} DESTINATION lib/regress)
  install(FILES ${module} DESTINATION lib/regress COMPONENT gpu-check EXCLUDE_FROM_ALL)
endfunction()

set(regress_gpu_flags -std=c++20 -O3 -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/src -I${PROJECT_SOURCE_DIR}/include)
add_subdirectory(cuda)
add_subdirectory(hip)
