regress_library(stats
  SOURCES change_points.cpp dither.cpp exclusion.cpp handicap.cpp log_ratio.cpp noise_scale.cpp pair_bets.cpp
          paired_test.cpp run_bets.cpp step_fit.cpp summary.cpp tail_bet.cpp unpaired_test.cpp
  USES regress_results Boost::headers)
