#include "kernels/launch.hpp"

#include <fmt/core.h>

#include "util/errors.hpp"

namespace regress::kernels {

void refuse_count(std::int64_t count) {
    throw Failure(fmt::format("{} elements are too many for 32-bit indices; use at most {} at a time", count,
                              most_elements));
}

}  // namespace regress::kernels
