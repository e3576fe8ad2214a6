regress_library(history SOURCES keep.cpp series_file.cpp trends.cpp USES regress_baseline)
