#include "results/report.hpp"

#include <fmt/core.h>

#include <array>

#include "text/strings.hpp"

namespace regress {

std::string_view name_of(CauseKind kind) {
    constexpr std::array names{"commit", "value", "switches"};
    return names.at(static_cast<std::size_t>(kind));
}

std::string_view name_of(Rest rest) {
    constexpr std::array names{"none", "offset", "creep", "open"};
    return names.at(static_cast<std::size_t>(rest));
}

std::string count_of(std::size_t count, CauseKind kind) {
    if (kind != CauseKind::switches) return count_of(count, name_of(kind));
    return fmt::format("{} {}", count, count == 1 ? "switch" : "switches");
}

std::string title_of(const Candidate& candidate) {
    return candidate.commit ? fmt::format("{} {}", candidate.label, candidate.commit->subject)
                            : candidate.label;
}

}  // namespace regress
