#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

namespace regress::measure {

// A fingerprint of what a variant returned, as docs/protocol.md describes it. A command's output has only a
// shape.
struct Answer {
    struct Number {
        double value = 0;
        double slack = 0;  // what rounding and the family's tolerance may have added or taken away
    };

    std::string method;    // by which it was made
    std::string shape;     // a digest of its lengths, strings and keys
    std::string types;     // one of which numbers are exact
    std::string integers;  // and one of those numbers
    std::vector<Number> numbers;
};

// False only if the results differ. Fingerprints that were made by different methods never show that.
inline bool agree(const Answer& a, const Answer& b) {
    const auto are_close = [](const Answer::Number& x, const Answer::Number& y) {
        if (std::isfinite(x.value) && std::isfinite(y.value))
            return !(std::abs(x.value - y.value) > x.slack + y.slack);
        return x.value == y.value || (std::isnan(x.value) && std::isnan(y.value));
    };
    return a.method != b.method || (a.shape == b.shape && (a.types != b.types || a.integers == b.integers) &&
                                    std::ranges::equal(a.numbers, b.numbers, are_close));
}

}  // namespace regress::measure
