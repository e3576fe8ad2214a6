regress_library(store SOURCES baselines.cpp files.cpp USES regress_formats)
