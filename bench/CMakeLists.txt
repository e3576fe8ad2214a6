add_executable(error-rates error_rates.cpp)
target_link_libraries(error-rates PRIVATE regress_simulation)

add_executable(estimates estimates.cpp)
target_link_libraries(estimates PRIVATE regress_simulation)

add_executable(change-points change_points.cpp)
target_link_libraries(change-points PRIVATE regress_simulation)

add_executable(cluster-bisect cluster_bisect.cpp)
target_link_libraries(cluster-bisect PRIVATE regress_simulation)

add_executable(gate-rates gate_rates.cpp)
target_link_libraries(gate-rates PRIVATE regress_simulation)

add_executable(large-history large_history.cpp)
target_link_libraries(large-history PRIVATE regress_simulation regress_git)
target_compile_definitions(large-history PRIVATE REGRESS_PROGRAM="$<TARGET_FILE:regress>")
add_dependencies(large-history regress)

# At the top of the build, where it finds the GPU modules.
add_executable(cat-peers-round cat_peers/round.cpp)
target_link_libraries(cat-peers-round PRIVATE regress_variants)
set_target_properties(cat-peers-round PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_executable(run-noise run_noise.cpp)
target_link_libraries(run-noise PRIVATE regress_measure)

add_executable(variant-sensitivity variant_sensitivity.cpp)
target_link_libraries(variant-sensitivity PRIVATE regress_measure)
target_compile_definitions(variant-sensitivity PRIVATE REGRESS_PROGRAM="$<TARGET_FILE:regress>")
add_dependencies(variant-sensitivity regress)
