regress_library(report SOURCES json_writer.cpp progress_line.cpp sentence.cpp text_writer.cpp USES regress_formats)
