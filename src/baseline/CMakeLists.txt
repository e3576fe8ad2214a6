regress_library(baseline
  SOURCES against_baseline.cpp counterpart.cpp old_code.cpp programs.cpp recipe.cpp record.cpp
  USES regress_job)
