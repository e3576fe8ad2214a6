regress_library(store
  SOURCES baselines.cpp cache.cpp database.cpp files.cpp folders.cpp history.cpp journal.cpp
  USES regress_formats regress_process SQLite::SQLite3)
