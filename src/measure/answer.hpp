#pragma once

#include <optional>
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
    bool is_silence = false;  // of a command that printed nothing

    // As a worker prints it. Absent for any other line.
    static std::optional<Answer> from_line(const std::string& line);
    [[nodiscard]] std::string line() const;
};

// False only if the results differ. Fingerprints that were made by different methods never show that.
bool agree(const Answer& a, const Answer& b);

}  // namespace regress::measure
