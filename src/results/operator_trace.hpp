// What PyTorch's profiler saw of one process.
#pragma once

#include <optional>

#include "results/profile.hpp"

namespace regress::inline results {

struct OperatorTrace {
    // A stretch in which an operator, a call of the GPU's runtime or the device was at work.
    struct Span {
        double start = 0;  // in seconds since 1970
        double end = 0;
        std::optional<std::size_t> operation;  // the frame of the operator that the host was in
    };

    // Each moment counts once: for the kernels that ran then, or if the device was idle, for what the host
    // did.
    Profile profile;
    std::vector<Span> spans;           // in order
    std::vector<Stack> outside_spans;  // which the profile leaves out
};

}  // namespace regress::inline results
