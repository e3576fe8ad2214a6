#include "measure/extractor.hpp"

#include <algorithm>

namespace regress {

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

std::optional<std::string> Extractor::finish() {
    take_matches_before(window_.size());
    return last_;
}

void Extractor::take_matches_before(std::size_t limit) {
    for (auto match = pattern_.find(window_, next_); match && match->start < limit;
         match = pattern_.find(window_, next_)) {
        // A pattern such as ([0-9]*) matches nothing almost everywhere, and that is no value.
        if (match->end > match->start) last_ = match->first_group;
        next_ = std::max(match->end, match->start + 1);
    }
}

}  // namespace regress
