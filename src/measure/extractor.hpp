#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "util/regex.hpp"

namespace regress::measure {

// Finds a pattern's last match in output of any length, in bounded memory.
class Extractor {
public:
    // A longer match may be missed where the output is cut into windows.
    static constexpr std::size_t longest_match = 65536;

    explicit Extractor(Regex pattern) : pattern_(std::move(pattern)) {}

    void add(std::string_view bytes);

    // The first group of the last match. The output has ended. A number that the match cuts at a comma is
    // given whole.
    std::optional<std::string> finish();

private:
    void take_matches_before(std::size_t limit);

    Regex pattern_;
    std::string window_;
    std::size_t next_ = 0;  // where in the window the search goes on
    std::optional<std::string> last_;
};

}  // namespace regress::measure
