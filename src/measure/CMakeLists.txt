regress_library(measure
  SOURCES command_runner.cpp comparison.cpp extractor.cpp harness_filter.cpp machine.cpp pattern.cpp recording.cpp roster.cpp
          sampler.cpp suite_runner.cpp
          worker_protocol.cpp worker_runner.cpp
  USES regress_process regress_store PkgConfig::re2)
