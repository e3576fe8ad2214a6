// What the profiler hands to its parent. Addresses get their names there, once for all runs.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "util/fs.hpp"

namespace regress::profile {

// An address in a program or library, or else a function that has a name already, at its first line.
struct Location {
    std::string file;
    std::uint64_t address_or_line = 0;
    std::string function;

    auto operator<=>(const Location&) const = default;
};

// In nanoseconds since 1970, as other profilers' times can be had.
std::int64_t time_of_day();

class Recording {
public:
    struct Sample {
        std::vector<std::uint32_t> locations;  // places in the list of locations, outermost first
        double amount = 0;                     // of seconds or bytes
        bool is_waiting = false;
        int process = 0;
        int thread = 0;
        std::int64_t time = 0;
    };

    std::vector<std::uint32_t> places_of(const std::vector<Location>& innermost_first);

    // Takes in the other's samples.
    void add(const Recording& other);

    // Leaves out the samples without an amount.
    void save(const fs::path& file) const;
    // Throws Failure.
    static Recording load(const fs::path& file);

    std::vector<Location> locations;
    std::vector<Sample> samples;
    std::uint64_t peak_memory = 0;  // in bytes, of its largest process
    std::int64_t start = 0;
    std::int64_t end = 0;

private:
    std::map<Location, std::uint32_t> places_;
};

}  // namespace regress::profile
