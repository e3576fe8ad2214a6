regress_library(results SOURCES report.cpp row.cpp units.cpp USES regress_text)
