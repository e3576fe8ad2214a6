regress_library(measure
  SOURCES command_runner.cpp comparison.cpp extractor.cpp machine.cpp pattern.cpp recording.cpp sampler.cpp
          worker_protocol.cpp worker_runner.cpp
  USES regress_process regress_stats PkgConfig::re2)
