#include "measure/extractor.hpp"

#include <algorithm>

#include "util/regex.hpp"

namespace regress::measure {
namespace {

// A match that ends at the comma of 1,5 or starts after it would pass for 1 or 5.
std::string_view whole_number(const Regex::Groups& match, std::string_view text) {
    if (match.size() < 2 || match[1].empty()) return "";
    const auto is_digit = [&](std::size_t at) {
        return at < text.size() && text[at] >= '0' && text[at] <= '9';
    };
    const auto joins_digits = [&](std::size_t at) {
        return is_digit(at - 1) && is_digit(at + 1) && text[at] == ',';
    };
    std::size_t start = start_of(match[1], text);
    std::size_t end = end_of(match[1], text);
    if (start == start_of(match[0], text) && joins_digits(start - 1)) {
        for (--start; is_digit(start - 1);) --start;
    }
    if (end == end_of(match[0], text) && joins_digits(end)) {
        for (++end; is_digit(end);) ++end;
    }
    return text.substr(start, end - start);
}

}  // namespace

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
    for (auto match = pattern_.find(window_, next_); !match.empty() && start_of(match[0], window_) < limit;
         match = pattern_.find(window_, next_)) {
        // A pattern such as ([0-9]*) matches nothing almost everywhere, and that is no value.
        if (!match[0].empty()) last_ = whole_number(match, window_);
        next_ = end_of(match[0], window_) + (match[0].empty() ? 1 : 0);
    }
}

}  // namespace regress::measure
