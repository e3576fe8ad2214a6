// A family is a set of competing implementations, its variants, and the cases to time them on.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "measure/catalog.hpp"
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

// Makes the workloads of one case. They share its inputs, so that where those lie in memory favours none.
using Workloads = std::function<std::unique_ptr<Workload>(const measure::Choice&)>;

struct Family : measure::FamilyInfo {
    std::function<Workloads(std::size_t case_index, Context& context)> prepare;
};

}  // namespace regress
