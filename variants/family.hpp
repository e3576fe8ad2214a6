// A family is a set of competing implementations, its variants, and the cases to time them on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "results/row.hpp"
#include "variants/tensor/context.hpp"

namespace regress {

// One variant on one case, with its inputs ready.
class Workload : public Interface {
public:
    // Throws Failure unless the variant gives the right result.
    virtual void check() = 0;

    // The work that is timed. It passes its results to `do_not_optimize`, and may leave work in its context's
    // stream.
    virtual void run(std::size_t calls) = 0;

    // Untimed, around each batch: starts and stops whatever goes on beside the work.
    virtual void set_background(bool /*on*/) {}

    // A value for each of the family's counters.
    virtual Values counters() { return {}; }
};

// Makes the compiler believe that the value, and all that it points to, is read.
template <typename Value>
void do_not_optimize(const Value& value) {
    asm volatile("" : : "r"(&value) : "memory");
}

struct Case {
    std::string name;
    bool is_short = false;
    std::size_t images = 0;       // in a call; with any, results are images a second
    bool has_background = false;  // which needs a core of its own
    bool uses_device = true;      // false where a call gives the device nothing to do
};

struct Variant {
    std::string name;
    std::string summary;
};

// What --set may choose.
struct Switch {
    std::string name;
    std::vector<std::string> values;
};

struct Choice {
    std::size_t variant = 0;  // its place in the family
    Params switches;

    bool operator==(const Choice&) const = default;
};

// Makes the workloads of one case. They share its inputs, so that where those lie in memory favours none.
using Workloads = std::function<std::unique_ptr<Workload>(const Choice&)>;

// Where a family can run.
enum class Reach : std::uint8_t { host, one_device, many_devices };

struct Family {
    std::string name;
    std::string summary;
    Reach reach = Reach::one_device;
    std::vector<Variant> variants;  // the reference first
    std::vector<Case> cases;
    std::vector<Metric> counters;
    std::vector<Switch> switches;
    std::function<Workloads(std::size_t case_index, Context& context)> prepare;
};

}  // namespace regress
