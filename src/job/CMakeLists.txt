regress_library(job
  SOURCES against_baseline.cpp bisect.cpp compare.cpp job.cpp measure_alone.cpp plan.cpp sides.cpp stage.cpp
  USES regress_measure regress_repo regress_store regress_variants)
