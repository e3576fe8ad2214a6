regress_library(stats
  SOURCES bets.cpp dither.cpp log_ratio.cpp noise_scale.cpp paired_test.cpp summary.cpp unpaired_test.cpp
  USES regress_results Boost::headers)
