# What scripts/gpu-check takes to a machine without a package manager: the install component gpu-check.
set(programs regress kernel-check cat-beside-copy)
set(component COMPONENT gpu-check EXCLUDE_FROM_ALL)

set_target_properties(${programs} PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/regress")
foreach(program ${programs})
  # The older kind of search path also serves the libraries' own libraries.
  target_link_options(${program} PRIVATE LINKER:--disable-new-dtags)
endforeach()

install(TARGETS ${programs} RUNTIME_DEPENDENCY_SET libraries DESTINATION bin ${component})
# The GPU's driver was built for that machine's C and C++ libraries, so those stay its own.
install(RUNTIME_DEPENDENCY_SET libraries DESTINATION lib/regress ${component}
        PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\\+\\+)\\.")
install(PROGRAMS scripts/gpu-check DESTINATION scripts ${component})
install(FILES bench/cat_peers.py DESTINATION bench ${component})
install(DIRECTORY configs/pytorch DESTINATION configs ${component} PATTERN __pycache__ EXCLUDE)
