regress_library(cli
  SOURCES arguments.cpp baseline.cpp bisect.cpp cache.cpp ci.cpp commands.cpp compare.cpp completions.cpp env.cpp
          history.cpp init.cpp jobs.cpp list.cpp manual.cpp options.cpp orders.cpp output.cpp parser.cpp read_settings.cpp
          record.cpp report.cpp run.cpp worker.cpp
  USES regress_ci regress_cluster regress_history regress_report)
target_link_libraries(regress_cli PRIVATE CLI11::CLI11)
set_property(SOURCE options.cpp PROPERTY COMPILE_DEFINITIONS REGRESS_VERSION="${PROJECT_VERSION}")

add_executable(regress main.cpp)
target_link_libraries(regress PRIVATE regress_cli)
set_target_properties(regress PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
