#pragma once

#include <functional>
#include <map>
#include <string>

#include "measure/runner.hpp"
#include "measure/sampler.hpp"
#include "results/progress.hpp"
#include "search/bisection.hpp"

namespace regress {

// Does what a Bisection asks: builds nodes and runs pairs.
class SearchLoop {
public:
    // Makes a node ready to run, or throws Failure.
    using Builder = std::function<Contender(Node)>;

    // `ends` holds the good end as A and the bad end as B.
    SearchLoop(Bisection& search, Node bad, Benchmark ends, Metric metric, Builder builder);

    // True if the search came to its own end, false if the budget ended it. Throws Failure if an end fails.
    bool run(Sampler& sampler, Progress& progress);

    // The nodes that did not build or did not run, and why.
    [[nodiscard]] const std::map<Node, std::string>& unusable() const { return unusable_; }

private:
    void build(Node node);
    bool measure(Probe probe, Sampler& sampler);
    void give_up_on(Node node, const std::string& error);
    [[nodiscard]] std::string describe(const Sampler& sampler) const;

    Bisection* search_;
    Node bad_;
    Metric metric_;
    Builder builder_;
    std::map<Node, Contender> built_;
    std::map<Node, std::string> unusable_;
};

}  // namespace regress
