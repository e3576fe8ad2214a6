regress_library(results SOURCES matching.cpp origin.cpp pattern.cpp report.cpp row.cpp row_choice.cpp suite.cpp units.cpp USES regress_text)
