#pragma once

#include <optional>

#include "report/sentence.hpp"

namespace regress::report {

// For a row of --kernels that has values. Absent for any other.
std::optional<Sentence> kernel_sentence(const Row& row);

}  // namespace regress::report
