#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "util/regex.hpp"

namespace regress::process {

// Watches one stream of any length for the first line that matches one of some patterns.
class ForbiddenLines {
public:
    explicit ForbiddenLines(const std::vector<std::string>& patterns);

    void add(std::string_view bytes);

    // The stream has ended. Gives the end of a sentence about that line, or nothing.
    const std::string& finish();

private:
    void look_at(std::string_view printed);

    std::vector<Regex> patterns_;
    std::string unfinished_;
    std::string problem_;
};

}  // namespace regress::process
