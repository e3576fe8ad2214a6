regress_library(job
  SOURCES against_baseline.cpp bisect.cpp choose_metrics.cpp compare.cpp devices.cpp job.cpp measure_alone.cpp
          plan.cpp planner.cpp sides.cpp stage.cpp variant_params.cpp
  USES regress_measure regress_repo regress_store regress_variants)
