regress_library(search
  SOURCES belief.cpp bisection.cpp court.cpp graph.cpp levels.cpp lineage.cpp narrowing.cpp split.cpp survey.cpp
          switch_sets.cpp
  USES regress_stats)
