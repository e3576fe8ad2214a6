regress_library(ci SOURCES base.cpp gate.cpp USES regress_baseline regress_bisect regress_config)
