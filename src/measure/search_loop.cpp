#include "measure/search_loop.hpp"

#include <fmt/core.h>

#include <utility>

#include "measure/comparison.hpp"
#include "results/errors.hpp"
#include "text/strings.hpp"

namespace regress {

SearchLoop::SearchLoop(Bisection& search, Node bad, Benchmark ends, Metric metric, Builder builder)
    : search_(&search), bad_(bad), metric_(std::move(metric)), builder_(std::move(builder)) {
    built_.emplace(Graph::good, std::move(ends.a));
    built_.emplace(bad, std::move(ends.b));
}

bool SearchLoop::run(Sampler& sampler, Progress& progress) {
    for (Step step = search_->next(); step.kind != Step::Kind::stop; step = search_->next()) {
        if (step.kind == Step::Kind::build) {
            if (!sampler.affords_new_side()) return false;
            build(step.node);
        } else {
            if (!measure(step.probe, sampler)) return false;
            progress.update([&] { return describe(sampler); });
        }
    }
    return true;
}

void SearchLoop::build(Node node) {
    try {
        built_.emplace(node, builder_(node));
        search_->mark_built(node);
    } catch (const Failure& failure) {
        give_up_on(node, failure.what());
    }
}

bool SearchLoop::measure(Probe probe, Sampler& sampler) {
    try {
        const auto readings = sampler.pair(built_.at(probe.a), built_.at(probe.b));
        if (!readings) return false;
        search_->record(probe, readings->first.values.at(metric_.name),
                        readings->second.values.at(metric_.name));
    } catch (const Failure& failure) {
        const Node at_fault = built_.at(probe.a).failed ? probe.a : probe.b;
        if (at_fault == Graph::good || at_fault == bad_) throw;
        give_up_on(at_fault, failure.what());
    }
    return true;
}

void SearchLoop::give_up_on(Node node, const std::string& error) {
    unusable_.emplace(node, error);
    search_->mark_unusable(node);
}

std::string SearchLoop::describe(const Sampler& sampler) const {
    if (const auto& trial = search_->confirmation())
        return "confirming the suspect: " + describe_estimate(trial->test);
    const Group& group = search_->likeliest();
    return fmt::format("narrowed to {} ({:.0f}% likely) after {}", count_of(group.nodes.size(), "suspect"),
                       100 * group.probability, count_of(sampler.runs(), "run"));
}

}  // namespace regress
