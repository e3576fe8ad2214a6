# The layout below the prefix is fixed, since the program looks for its modules and libraries in ../lib/regress.

# regress_find_libraries(PROGRAM...): lets them load the libraries that are bundled with them.
function(regress_find_libraries)
  foreach(program ${ARGN})
    set_target_properties(${program} PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/regress" INSTALL_RPATH_USE_LINK_PATH ON)
    # Also in the build folder, since --via sends the program as it is.
    set_target_properties(${program} PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
    # The older kind of search path also serves the libraries' own libraries.
    target_link_options(${program} PRIVATE LINKER:--disable-new-dtags)
  endforeach()
endfunction()

# regress_bundle_libraries(SET COMPONENT). A GPU's driver was built for its machine's C and C++ libraries, so
# those stay that machine's own.
function(regress_bundle_libraries set component)
  install(RUNTIME_DEPENDENCY_SET ${set} DESTINATION lib/regress COMPONENT ${component} EXCLUDE_FROM_ALL
          PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\\+\\+)\\.")
  install(SCRIPT cmake/copy_licences.cmake COMPONENT ${component} EXCLUDE_FROM_ALL)
endfunction()

# regress_generate(FILE WORD...): installs what `regress WORD...` prints as share/FILE.
set(generated ${PROJECT_BINARY_DIR}/share)
function(regress_generate file)
  cmake_path(GET file PARENT_PATH folder)
  file(MAKE_DIRECTORY ${generated}/${folder})
  add_custom_command(OUTPUT ${generated}/${file} COMMAND regress ${ARGN} > ${generated}/${file} DEPENDS regress VERBATIM)
  target_sources(installables PRIVATE ${generated}/${file})
  install(FILES ${generated}/${file} DESTINATION share/${folder})
endfunction()

regress_find_libraries(regress)
install(TARGETS regress RUNTIME_DEPENDENCY_SET regress_libraries DESTINATION bin)
regress_bundle_libraries(regress_libraries tarball)
regress_find_libraries(regress-profiler)
set_target_properties(regress-profiler PROPERTIES INSTALL_RPATH "$ORIGIN")
install(TARGETS regress-profiler DESTINATION lib/regress)
file(CREATE_LINK regress ${PROJECT_BINARY_DIR}/git-regress SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/git-regress DESTINATION bin)

install(FILES README.md CHANGELOG.md DESTINATION share/doc/regress)
install(DIRECTORY configs docs examples DESTINATION share/doc/regress PATTERN __pycache__ EXCLUDE)

add_custom_target(installables ALL)
foreach(name regress git-regress)
  regress_generate(man/man1/${name}.1 manual)
  regress_generate(bash-completion/completions/${name} completions bash)
  regress_generate(fish/vendor_completions.d/${name}.fish completions fish)
endforeach()
regress_generate(zsh/site-functions/_regress completions zsh)
install(FILES ${generated}/zsh/site-functions/_regress DESTINATION share/zsh/vendor-completions
        COMPONENT debian EXCLUDE_FROM_ALL)
