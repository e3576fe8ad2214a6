#include "measure/extractor.hpp"

#include <algorithm>

namespace regress::measure {

std::string_view whole_number(const Regex::Groups& match, std::string_view text) {
    // A sign or a leading point counts only where a word starts: not in "run-5", nor in "done...5".
    static const Regex number(R"((?:(?:^|[\s=:(])(-\.?|\.)|)\d+(?:[.,]\d+)*(?:[eE][+-]?\d+)?)");
    constexpr std::size_t longest_number = 64;
    if (match.size() < 2 || match[1].empty()) return text.substr(0, 0);
    std::size_t start = start_of(match[1], text);
    std::size_t end = end_of(match[1], text);
    const auto could_go_on = [&](std::size_t at) {
        return at < text.size() &&
               std::string_view("0123456789.,eE+-").find(text[at]) != std::string_view::npos;
    };
    const bool is_open_before = start == start_of(match[0], text) && could_go_on(start - 1);
    const bool is_open_after = end == end_of(match[0], text) && could_go_on(end);
    if (!is_open_before && !is_open_after) return match[1];

    const std::size_t from = start - std::min(start, longest_number);
    for (const Regex::Groups& found : number.find_all(text.substr(from, end - from + longest_number))) {
        const std::size_t first = start_of(found[found[1].empty() ? 0 : 1], text);
        const std::size_t last = end_of(found[0], text);
        if (is_open_before && first < start && last > start) start = first;
        if (is_open_after && first < end && last > end) end = last;
    }
    return text.substr(start, end - start);
}

void Extractor::add(std::string_view bytes) {
    window_ += bytes;
    if (window_.size() < 8 * longest_match) return;
    // A match that starts later than this might go on in bytes that have not come yet.
    const std::size_t limit = window_.size() - longest_match;
    take_matches_before(limit);
    // One byte stays, for ^ and \b to look back at.
    window_.erase(0, std::max(next_, limit) - 1);
    next_ = 1;
}

const std::vector<std::string>& Extractor::finish() {
    take_matches_before(window_.size());
    return kept_;
}

void Extractor::take_matches_before(std::size_t limit) {
    for (auto match = pattern_.find(window_, next_); !match.empty() && start_of(match[0], window_) < limit;
         match = pattern_.find(window_, next_)) {
        // A pattern such as ([0-9]*) matches nothing almost everywhere, and that is no value.
        if (!match[0].empty() && matches_ != most_) {
            ++matches_;
            if (keep_ == Keep::last) kept_.clear();
            kept_.emplace_back(whole_number(match, window_));
        }
        next_ = end_of(match[0], window_) + (match[0].empty() ? 1 : 0);
    }
}

}  // namespace regress::measure
