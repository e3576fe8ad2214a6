regress_library(results SOURCES report.cpp matching.cpp row.cpp suite.cpp units.cpp USES regress_text)
