#pragma once

#include <map>
#include <string>
#include <vector>

#include "measure/runner.hpp"

namespace regress::measure {

// Pooling ratios across nodes is sound where a change is the same on each. This finds a node where it is not.
class NodeCheck {
public:
    // `what` tells pairs of other sides apart. A pair from this machine is passed over.
    void add(const MetricSpec& spec, const std::string& what, const Sample& a, const Sample& b);

    // Later pairs are not held against those so far.
    void set_aside() { ++group_; }

    // One for each node that disagrees with the others by more than the threshold.
    [[nodiscard]] std::vector<Note> notes(double alpha) const;

private:
    struct Subject {
        double threshold = 0;
        std::map<std::string, std::vector<double>> ratios;  // by node
    };

    std::map<std::pair<int, std::string>, Subject> subjects_;
    int group_ = 0;
};

}  // namespace regress::measure
