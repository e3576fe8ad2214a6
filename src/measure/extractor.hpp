#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "util/regex.hpp"

namespace regress::measure {

// The match's first group. Where the match starts or ends in the middle of a number, that whole number: a
// part of 9.5e-05 or of 1,5 would pass for 5. So would a part of the time 1m5s.
std::string_view whole_number(const Regex::Groups& match, std::string_view text);

// What one match says.
struct Printed {
    std::string number;         // without thousands marks, where they can be nothing else
    std::string unit;           // or whatever word follows the number
    bool has_own_unit = false;  // within the group
};

// Finds a pattern's matches in output of any length. It holds no more of it than those that it keeps.
class Extractor {
public:
    // A longer match may be missed where the output is cut into windows.
    static constexpr std::size_t longest_match = 65536;

    enum class Keep : std::uint8_t { last, all };

    // Matches beyond the first `most` do not count.
    explicit Extractor(Regex pattern, Keep keep = Keep::last, std::optional<std::size_t> most = {})
        : pattern_(std::move(pattern)), keep_(keep), most_(most) {}

    void add(std::string_view bytes);

    // Each match that it keeps. The output has ended.
    const std::vector<Printed>& finish();

    [[nodiscard]] std::size_t matches() const { return matches_; }

private:
    void take_matches_before(std::size_t limit);

    Regex pattern_;
    Keep keep_;
    std::optional<std::size_t> most_;
    std::size_t matches_ = 0;
    std::string window_;
    std::size_t next_ = 0;  // where in the window the search goes on
    std::vector<Printed> kept_;
};

}  // namespace regress::measure
