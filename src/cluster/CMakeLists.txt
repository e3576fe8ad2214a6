regress_library(cluster
  SOURCES agent.cpp conversation.cpp job_ledger.cpp link.cpp local_agents.cpp protocol.cpp slurm.cpp slurm_options.cpp
  USES regress_measure)
