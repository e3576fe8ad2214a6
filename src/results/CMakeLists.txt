regress_library(results SOURCES row.cpp units.cpp USES regress_text)
