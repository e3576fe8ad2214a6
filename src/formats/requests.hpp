#pragma once

#include "results/suite.hpp"

namespace regress::formats {

// A server that fails answers quickly. So each load test also gives the share of its requests that failed,
// and has failed itself if all did.
inline void add_share_of_errors(double failed, double all, Reported& benchmark) {
    if (failed >= all) {
        benchmark.error = all > 0 ? "every one of its requests failed" : "it made no requests";
    } else {
        benchmark.add("errors", 100 * failed / all, "%", {}, Judged::always);
    }
}

}  // namespace regress::formats
