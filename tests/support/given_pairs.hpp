#pragma once

#include <functional>

#include "measure/layouts.hpp"

namespace regress::simulation {

// Pairs from a function. Its sides cannot be linked again unless `plan` says so.
struct GivenPairs : measure::PairSource {
    using Next = std::function<std::optional<measure::SamplePair>(bool is_over_layouts, std::size_t number)>;

    explicit GivenPairs(Next its_next) : next(std::move(its_next)) {}

    bool varies_layouts() override { return varies; }
    const measure::CheckPlan& plan_check() override { return plan; }
    std::optional<measure::SamplePair> pair(std::optional<stats::LayoutDesign> design,
                                            std::size_t number) override {
        return next(design.has_value(), number);
    }

    Next next;
    bool varies = false;
    measure::CheckPlan plan{measure::Obstacle{"it is simulated"}};
};

}  // namespace regress::simulation
