# What users' own variants need: the header as the target regress::variants, and the Python module.
add_library(regress_variants_header INTERFACE)
add_library(regress::variants ALIAS regress_variants_header)
set_target_properties(regress_variants_header PROPERTIES EXPORT_NAME variants)
target_compile_features(regress_variants_header INTERFACE cxx_std_17)
target_link_libraries(regress_variants_header INTERFACE ${CMAKE_DL_LIBS})  # for a GPU's clocks, before glibc 2.34
target_include_directories(regress_variants_header INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<INSTALL_INTERFACE:include>)

# A project that fetches this one gets the target, and installs nothing of ours.
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

install(DIRECTORY regress DESTINATION include)
install(TARGETS regress_variants_header EXPORT regress)
install(EXPORT regress NAMESPACE regress:: FILE regress-config.cmake DESTINATION share/cmake/regress)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(regress-config-version.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/regress-config-version.cmake DESTINATION share/cmake/regress)

configure_file(regress.pc.in regress.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/regress.pc DESTINATION share/pkgconfig)

foreach(module IN ITEMS regress_variants.py operators/sitecustomize.py)
  configure_file(../python/${module} ${PROJECT_BINARY_DIR}/share/regress/python/${module} COPYONLY)
  cmake_path(GET module PARENT_PATH folder)
  install(FILES ../python/${module} DESTINATION share/regress/python/${folder})
endforeach()

foreach(file IN ITEMS node.cjs jvm.jfc)
  configure_file(../src/profile/runtimes/${file} ${PROJECT_BINARY_DIR}/share/regress/profilers/${file} COPYONLY)
  install(FILES ../src/profile/runtimes/${file} DESTINATION share/regress/profilers)
endforeach()
