regress_library(variants
  SOURCES table.cpp timing.cpp
          capture/family.cpp capture/recorder.cpp capture/sizes_and_strides.cpp
  USES regress_stats)
