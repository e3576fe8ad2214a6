#pragma once

#include <string>
#include <string_view>

#include "util/errors.hpp"

namespace regress::inline results {

// A fixed bound, which holds whatever the other side measures.
struct Limit {
    double value = 0;
    std::string unit;

    // From "100ms", "64 MiB", "900 req/s" or a bare number. Throws OptionError for anything else.
    static Limit parse(std::string_view text, const Place& place);
};

}  // namespace regress::inline results
