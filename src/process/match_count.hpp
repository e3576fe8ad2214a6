#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "process/launch.hpp"
#include "util/regex.hpp"

namespace regress::process {

// Tells when a command has printed enough. Only whole lines count, since a number may still go on.
class MatchCount {
public:
    explicit MatchCount(const Enough& enough);

    void add(std::string_view bytes);
    [[nodiscard]] bool is_enough() const;

private:
    struct Count {
        Regex pattern;
        std::size_t missing;
        std::string rest;  // after the last match
    };

    std::vector<Count> counts_;
};

}  // namespace regress::process
