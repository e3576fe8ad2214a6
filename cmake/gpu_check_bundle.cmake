# What scripts/gpu-check takes to a machine without a package manager: the install component gpu-check.
set(programs regress kernel-check cat-beside-copy)
set(component COMPONENT gpu-check EXCLUDE_FROM_ALL)

regress_find_libraries(kernel-check cat-beside-copy)
install(TARGETS ${programs} RUNTIME_DEPENDENCY_SET libraries DESTINATION bin ${component})
regress_bundle_libraries(libraries gpu-check)
install(PROGRAMS scripts/gpu-check DESTINATION scripts ${component})
install(FILES bench/cat_peers.py DESTINATION bench ${component})
install(DIRECTORY configs/pytorch DESTINATION configs ${component} PATTERN __pycache__ EXCLUDE)
