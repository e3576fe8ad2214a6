// What the profiler hands to its parent. Addresses get their names there, once for all runs.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "util/fs.hpp"

namespace regress::profile {

// An address in a program or library, or else the first line of a Python function in its source.
struct Location {
    std::string file;
    std::uint64_t address_or_line = 0;
    std::string python_function;

    auto operator<=>(const Location&) const = default;
};

class Recording {
public:
    struct Sample {
        std::vector<std::uint32_t> locations;  // places in the list of locations, outermost first
        double seconds = 0;
        bool is_waiting = false;
        int process = 0;
        std::int64_t time = 0;  // in nanoseconds since 1970
    };

    // Adds a sample without any seconds yet, and gives its place.
    std::size_t add(const std::vector<Location>& innermost_first, bool is_waiting);

    void save(const fs::path& file) const;
    // Throws Failure.
    static Recording load(const fs::path& file);

    std::vector<Location> locations;
    std::vector<Sample> samples;
    std::uint64_t peak_memory = 0;  // in bytes, of its largest process

private:
    std::map<Location, std::uint32_t> places_;
};

}  // namespace regress::profile
