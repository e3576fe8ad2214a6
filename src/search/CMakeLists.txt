regress_library(search SOURCES belief.cpp bisection.cpp graph.cpp levels.cpp USES regress_stats)
