// A family is a set of competing implementations, its variants, and the cases to time them on.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "results/row.hpp"

namespace regress {

// One variant on one case, with its inputs ready.
class Workload {
public:
    Workload() = default;
    Workload(const Workload&) = delete;
    Workload& operator=(const Workload&) = delete;
    virtual ~Workload() = default;

    // Throws Failure unless the variant gives the right result.
    virtual void check() = 0;

    // The work that is timed. It passes its results to `keep`.
    virtual void run(std::size_t calls) = 0;

    // A value for each of the family's counters.
    virtual Values counters() { return {}; }
};

// Makes the compiler believe that the value, and all that it points to, is read.
template <typename Value>
void keep(const Value& value) {
    asm volatile("" : : "r"(&value) : "memory");
}

struct Case {
    std::string name;
    bool is_short = false;
};

struct Variant {
    std::string name;
    std::string summary;
    std::function<std::unique_ptr<Workload>(std::size_t case_index)> prepare;
};

struct Family {
    std::string name;
    std::string summary;
    std::vector<Variant> variants;  // the reference first
    std::vector<Case> cases;
    std::vector<Metric> counters;
};

}  // namespace regress
