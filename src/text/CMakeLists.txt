regress_library(text SOURCES printable.cpp spelling.cpp strings.cpp)
