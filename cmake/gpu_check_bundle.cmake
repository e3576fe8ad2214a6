# What scripts/gpu-check takes to a machine without a package manager: the install component gpu-check.
set(programs regress kernel-check cat-peers-round)
set(component COMPONENT gpu-check EXCLUDE_FROM_ALL)

regress_find_libraries(kernel-check cat-peers-round)
install(TARGETS ${programs} RUNTIME_DEPENDENCY_SET libraries DESTINATION bin ${component})
regress_bundle_libraries(libraries gpu-check)
install(PROGRAMS scripts/gpu-check DESTINATION scripts ${component})
install(DIRECTORY bench/cat_peers DESTINATION bench ${component} PATTERN __pycache__ EXCLUDE)
install(FILES configs/gpu-check.toml DESTINATION configs ${component})
