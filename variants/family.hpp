// A family is a set of competing implementations, its variants, and the cases to time them on.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "measure/catalog.hpp"
#include "regress/variants/workload.hpp"
#include "variants/tensor/context.hpp"

namespace regress {

using variants::Workload;

// Makes the workloads of one case. They share its inputs, so that where those lie in memory favours none.
using Workloads = std::function<std::unique_ptr<Workload>(const measure::Choice&)>;

struct Family : measure::FamilyInfo {
    std::function<Workloads(std::size_t case_index, Context& context)> prepare;
};

}  // namespace regress
