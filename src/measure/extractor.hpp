#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "util/regex.hpp"

namespace regress::measure {

// The match's first group. Where the match starts or ends in the middle of a number, that whole number: a
// part of 9.5e-05 or of 1,5 would pass for 5.
std::string_view whole_number(const Regex::Groups& match, std::string_view text);

// Finds a pattern's last match in output of any length, in bounded memory.
class Extractor {
public:
    // A longer match may be missed where the output is cut into windows.
    static constexpr std::size_t longest_match = 65536;

    explicit Extractor(Regex pattern) : pattern_(std::move(pattern)) {}

    void add(std::string_view bytes);

    // The whole number of the last match. The output has ended.
    std::optional<std::string> finish();

private:
    void take_matches_before(std::size_t limit);

    Regex pattern_;
    std::string window_;
    std::size_t next_ = 0;  // where in the window the search goes on
    std::optional<std::string> last_;
};

}  // namespace regress::measure
