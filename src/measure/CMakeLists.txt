regress_library(measure
  SOURCES batches.cpp command_runner.cpp comparison.cpp extractor.cpp harness_filter.cpp machine.cpp node_check.cpp recording.cpp roster.cpp
          sampler.cpp suite_runner.cpp system_facts.cpp
          worker_protocol.cpp worker_runner.cpp
  USES regress_process regress_store)
