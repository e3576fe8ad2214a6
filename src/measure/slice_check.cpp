#include "measure/slice_check.hpp"

#include <algorithm>
#include <cmath>

#include "results/metrics.hpp"
#include "results/units.hpp"
#include "stats/log_ratio.hpp"
#include "stats/summary.hpp"
#include "util/errors.hpp"
#include "util/ranges.hpp"

namespace regress::measure {
namespace {

// One run differs from the next by a fifth on a busy machine, so a few tries must all be beyond this.
constexpr double tolerated_factor = 1.33;
constexpr int most_disagreements = 5;

// By metric. A suite's keys end in a tab and the metric, and its whole time depends on what was selected.
std::map<std::string, std::vector<double>> changes_between(const Values& plain, const Values& sliced,
                                                           const std::vector<std::string>& judged) {
    const auto is_of_a_suite = [](const auto& each) { return each.first.find('\t') != std::string::npos; };
    const bool is_suite = std::ranges::any_of(sliced, is_of_a_suite);
    std::map<std::string, std::vector<double>> changes;
    for (const auto& each : sliced) {
        const auto& [key, value] = each;
        const bool matters = is_suite ? is_of_a_suite(each) : judged.empty() || contains(judged, key);
        if (plain.contains(key) && matters && key != metrics::rss)
            changes[key.substr(key.rfind('\t') + 1)].push_back(stats::log_ratio(plain.at(key), value));
    }
    return changes;
}

}  // namespace

void SliceCheck::add_plain(const Values& values) {
    if (!has_passed_) latest_ = values;
}

void SliceCheck::add_sliced(const Values& values) {
    const std::optional<Values> plain = std::exchange(latest_, std::nullopt);
    if (!plain) return;
    std::optional<std::pair<std::string, double>> doubt;
    for (const auto& [metric, changes] : changes_between(*plain, values, judged_)) {
        const double change = stats::median(changes);
        if (std::abs(change) < std::log(tolerated_factor)) agreed_.insert(metric);
        if (!agreed_.contains(metric)) doubt.emplace(metric, std::exp(change));
    }
    has_passed_ = !doubt;
    if (!doubt || ++disagreements_ < most_disagreements) return;
    throw OptionError(Place::of_option("sliced"),
                      " would misjudge this benchmark: in slices its '{}' is {} times what it is alone. That "
                      "comes of timing by the "
                      "wall clock, of work that goes on while it is stopped, or of caches that it loses; "
                      "leave --sliced out, "
                      "or judge a CPU time",
                      doubt->first, format_value(doubt->second, ""));
}

void SliceCheck::require_apart_from(const SliceCheck& other) const {
    if (!written_ || !other.written_) return;
    for (const fs::path& file : *written_) {
        if (other.written_->contains(file))
            throw OptionError(Place::of_option("sliced"),
                              " has both sides alive at once, and both write {}; give each its own file, or "
                              "leave --sliced out",
                              file.string());
    }
}

}  // namespace regress::measure
