#include "process/match_count.hpp"

#include <algorithm>

#include "util/colours.hpp"

namespace regress::process {

MatchCount::MatchCount(const Enough& enough) {
    for (const std::string& pattern : enough.patterns)
        counts_.push_back({Regex(pattern, Place::of_option("extract")), enough.matches, ""});
}

void MatchCount::add(std::string_view bytes) {
    constexpr std::size_t longest_match = 4096;
    for (auto& [pattern, missing, rest] : counts_) {
        rest += bytes;
        strip_colours_for(pattern, rest);
        const std::string_view lines = std::string_view(rest).substr(0, rest.find_last_of("\r\n") + 1);
        std::size_t next = 0;
        std::size_t counted = 0;
        for (auto match = pattern.find(lines); !match.empty() && missing > 0 && next < lines.size();
             match = pattern.find(lines, next)) {
            next = end_of(match[0], lines) + (match[0].empty() ? 1 : 0);
            if (match[0].empty()) continue;
            --missing;
            counted = next;
        }
        rest.erase(0, std::max(counted, rest.size() - std::min(rest.size(), longest_match)));
    }
}

bool MatchCount::is_enough() const {
    return std::ranges::all_of(counts_, [](const Count& count) { return count.missing == 0; });
}

}  // namespace regress::process
