add_executable(error-rates error_rates.cpp ../tests/support/simulation.cpp)
target_link_libraries(error-rates PRIVATE regress_search)
