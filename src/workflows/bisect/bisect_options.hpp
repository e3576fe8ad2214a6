#pragma once

#include <string>
#include <vector>

namespace regress {

// What a bisect is to search: commits if there is a `good` one, otherwise values or switches.
struct BisectOptions {
    std::string good;
    std::string bad = "HEAD";
    std::vector<std::string> paths;
    bool first_parent = false;

    std::vector<std::string> values;
    std::vector<std::string> switches;

    std::vector<std::string> skips;
    bool fresh = false;
    bool seed_is_given = false;
};

}  // namespace regress
