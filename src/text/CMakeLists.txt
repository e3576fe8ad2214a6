regress_library(text SOURCES printable.cpp regex.cpp spelling.cpp strings.cpp USES PkgConfig::re2)
