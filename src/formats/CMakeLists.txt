regress_library(formats SOURCES json_document.cpp own_json.cpp USES regress_stats nlohmann_json::nlohmann_json)
