regress_find_compiler(HIP hipcc ENV ROCM_PATH /opt/rocm)
if(NOT wanted)
  return()
endif()

# hipcc cannot list what it and its device libraries know, so try each card in turn.
if(NOT REGRESS_HIP_TARGETS)
  set(trial ${CMAKE_CURRENT_BINARY_DIR}/trial.hip)
  file(WRITE ${trial} "#include <hip/hip_runtime_api.h>\n")
  set(known)
  foreach(target gfx900 gfx906 gfx908 gfx90a gfx940 gfx942 gfx950 gfx1010 gfx1030 gfx1100 gfx1101 gfx1102 gfx1151
                 gfx1200 gfx1201)
    execute_process(
      COMMAND ${REGRESS_HIP_COMPILER} --offload-arch=${target} --cuda-device-only -S ${trial} -o ${trial}.s
      RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
    if(status EQUAL 0)
      list(APPEND known ${target})
    endif()
  endforeach()
  set(REGRESS_HIP_TARGETS "${known}" CACHE STRING "AMD GPUs to build for" FORCE)
endif()
if(NOT REGRESS_HIP_TARGETS)
  regress_do_without(HIP "hipcc compiles for no GPU (Debian's needs libamdhip64-dev and rocm-device-libs)")
  return()
endif()
message(STATUS "HIP back end for: ${REGRESS_HIP_TARGETS}")

list(TRANSFORM REGRESS_HIP_TARGETS PREPEND --offload-arch= OUTPUT_VARIABLE flags)
list(APPEND flags -fPIC -fvisibility=hidden -Wall -Wextra -Wno-missing-field-initializers
     -Wno-unused-command-line-argument)
if(REGRESS_WERROR)
  list(APPEND flags -Werror)
endif()
regress_module(hip module.hip ${REGRESS_HIP_COMPILER} ${flags})
