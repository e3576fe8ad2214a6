regress_library(report
  SOURCES chart.cpp findings_text.cpp json_writer.cpp progress_line.cpp sentence.cpp text_parts.cpp text_writer.cpp
  USES regress_formats)
