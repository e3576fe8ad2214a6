regress_library(job
  SOURCES budget.cpp build.cpp builder.cpp choose_metrics.cpp compare.cpp compare_files.cpp devices.cpp job.cpp
          measure_alone.cpp plan.cpp planner.cpp run_job.cpp settings.cpp sides.cpp site.cpp sources.cpp stage.cpp variant_params.cpp
  USES regress_measure regress_repo regress_store regress_variants Threads::Threads)
