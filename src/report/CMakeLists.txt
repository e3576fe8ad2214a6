# The page's style and scripts become one string each.
set(page_files page/page.css page/dom.js page/charts.js page/table.js page/sections.js page/main.js)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_files})
foreach(file IN LISTS page_files)
  file(READ ${file} text)
  if(file MATCHES "css$")
    string(APPEND page_style "${text}")
  else()
    string(APPEND page_script "${text}")
  endif()
endforeach()
configure_file(page/assets.cpp.in page_assets.cpp @ONLY)

regress_library(report
  SOURCES chart.cpp csv_writer.cpp findings.cpp findings_text.cpp html_writer.cpp junit_writer.cpp markdown.cpp
          markdown_writer.cpp outline.cpp progress_line.cpp sentence.cpp text_style.cpp text_writer.cpp
          trend_text.cpp writers.cpp ${CMAKE_CURRENT_BINARY_DIR}/page_assets.cpp
  USES regress_formats)
