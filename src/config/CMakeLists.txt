regress_library(config SOURCES config.cpp keys.cpp project_files.cpp schema.cpp starter.cpp USES regress_cluster)
# From its headers alone, so that the program has one library fewer to load.
target_include_directories(regress_config SYSTEM PRIVATE
  $<TARGET_PROPERTY:tomlplusplus::tomlplusplus,INTERFACE_INCLUDE_DIRECTORIES>)
