regress_library(bisect
  SOURCES bisect.cpp check.cpp commit_space.cpp findings.cpp journal_key.cpp merge.cpp notebook.cpp row_lab.cpp space.cpp
          switch_space.cpp value_space.cpp workshop.cpp
  USES regress_job regress_search)
