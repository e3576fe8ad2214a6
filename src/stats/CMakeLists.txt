regress_library(stats
  SOURCES bets.cpp change_points.cpp dither.cpp log_ratio.cpp noise_scale.cpp paired_test.cpp step_fit.cpp summary.cpp unpaired_test.cpp
  USES regress_results Boost::headers)
