#include "results/explanation.hpp"

#include <array>

namespace regress::inline results {

std::string_view name_of(FunctionVerdict verdict) {
    constexpr std::array names{"regressed", "improved", "moved", "unchanged", "inconclusive"};
    return names.at(static_cast<std::size_t>(verdict));
}

}  // namespace regress::inline results
