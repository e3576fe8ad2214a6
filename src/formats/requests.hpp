#pragma once

#include <cmath>

#include "results/suite.hpp"

namespace regress::formats {

// For a metric whose unit and name do not say which way is better.
inline void direct(std::string_view metric, Better better, Reported& benchmark) {
    for (Column& column : benchmark.columns) {
        if (column.metric.name != metric) continue;
        column.metric.better = better;
        column.is_direction_assumed = false;
    }
}

// Says what the metric "errors" is. A few failures more or fewer are chance, so its error is a binomial's.
inline void describe_errors(double failed, double all, Reported& benchmark) {
    direct("errors", Better::lower, benchmark);
    benchmark.state_error("errors", std::sqrt(1 / failed - 1 / all));
}

// A server that fails answers quickly. So each load test also gives the share of its requests that failed,
// and has failed itself if all did.
inline void add_share_of_errors(double failed, double all, Reported& benchmark) {
    if (failed >= all) {
        benchmark.error = all > 0 ? "every one of its requests failed" : "it made no requests";
    } else {
        benchmark.add("errors", 100 * failed / all, "%", {}, Judged::always);
        describe_errors(failed, all, benchmark);
    }
}

}  // namespace regress::formats
