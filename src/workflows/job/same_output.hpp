#pragma once

#include <span>
#include <string>
#include <vector>
#include "measure/runner.hpp"

namespace regress::job {

// A side that does other work is no faster for it. Where the sides printed different answers, this adds a
// note, or with `must_agree` fails the benchmark's rows.
void check_outputs(const measure::Benchmark& benchmark, bool must_agree, std::span<Row> rows,
                   std::vector<std::string>& notes);

}  // namespace regress::job
