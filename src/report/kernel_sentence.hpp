#pragma once

#include <optional>

#include "report/sentence.hpp"

namespace regress::report {

// For a row of --kernels that has values. Absent for any other.
std::optional<Sentence> kernel_sentence(const Row& row);

// What the row's explanation says of kernels. Each is named once, with the architecture that fared worst.
std::vector<std::string> kernel_change_sentences(const Row& row);

// 2,056
std::string in_groups(double amount);

}  // namespace regress::report
