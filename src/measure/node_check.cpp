#include "measure/node_check.hpp"

#include <fmt/core.h>

#include <cmath>

#include "results/note_kinds.hpp"
#include "stats/log_ratio.hpp"
#include "stats/paired_test.hpp"
#include "stats/summary.hpp"
#include "stats/unpaired_test.hpp"
#include "util/ranges.hpp"

namespace regress::measure {

void NodeCheck::add(const MetricSpec& spec, const std::string& what, const Sample& a, const Sample& b) {
    if (a.node.empty() || !a.values.contains(spec.key) || !b.values.contains(spec.key)) return;
    Subject& subject =
        subjects_[{group_, fmt::format("{} ({}){}", title_of(spec.id), spec.metric.name, what)}];
    subject.threshold = spec.threshold.value_or(stats::TestParams().threshold);
    subject.ratios[a.node].push_back(
        std::exp(stats::log_ratio(a.values.at(spec.key), b.values.at(spec.key))));
}

std::vector<Note> NodeCheck::notes(double alpha) const {
    constexpr std::size_t least_pairs = 3;
    std::vector<Note> notes;
    for (const auto& [title, subject] : subjects_) {
        for (const auto& [node, own] : subject.ratios) {
            std::vector<double> others;
            for (const auto& [other, ratios] : subject.ratios) {
                if (other != node) append(others, ratios);
            }
            if (own.size() < least_pairs || others.size() < least_pairs) continue;
            const auto tests = static_cast<double>(subjects_.size() * subject.ratios.size());
            const TestResult result = stats::unpaired_test(others, own, subject.threshold, alpha / tests);
            // One odd node among the others is a tail of theirs, and says nothing about this one.
            if ((result.change != Change::up && result.change != Change::down) || result.some_runs_only)
                continue;
            notes.push_back(
                note::node_disagrees(node, title.second, {stats::median(own)}, {stats::median(others)}));
            // Of two, each disagrees with the other.
            if (subject.ratios.size() == 2) break;
        }
    }
    return notes;
}

}  // namespace regress::measure
