#include "measure/slice_check.hpp"

#include <unistd.h>
#include <algorithm>
#include <array>
#include <cmath>

#include "results/metrics.hpp"
#include "results/units.hpp"
#include "stats/log_ratio.hpp"
#include "stats/summary.hpp"
#include "util/errors.hpp"
#include "util/ranges.hpp"
#include "util/regex.hpp"

namespace regress::measure {
namespace {

// One run differs from the next by a fifth on a busy machine, so a few tries must all be beyond this.
constexpr double tolerated_factor = 1.33;
constexpr int most_disagreements = 5;

// The waits that slices may lose: a share of the run, or what is too short to see, and what a disk varies by.
constexpr double tolerated_share = 0.02;
constexpr double least_lost_seconds = 0.005;
constexpr double noise_of_waits = 0.25;
constexpr int most_lost_waits = 3;
constexpr std::size_t runs_between_checks = 4;  // as a factor

// A suite's keys end in a tab and the metric.
bool is_of_a_suite(const Values::value_type& each) {
    return each.first.find('\t') != std::string::npos;
}

// By metric. A suite's whole time depends on what was selected.
std::map<std::string, std::vector<double>> changes_between(const Values& plain, const Values& sliced,
                                                           const std::vector<std::string>& judged) {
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

bool is_a_gpu_driver(const fs::path& file) {
    static const Regex driver(R"(\Alib(?:cuda|hsa-runtime64|OpenCL|vulkan|ze_loader)\.so)");
    return driver.is_in(file.filename().native());
}

}  // namespace

bool may_use_a_gpu(const std::optional<trace::FileTrace>& files) {
    if (files && files->is_everywhere) return std::ranges::any_of(files->read, is_a_gpu_driver);
    return std::ranges::any_of(std::array{"/dev/nvidiactl", "/dev/kfd", "/dev/dxg"},
                               [](const char* device) { return access(device, F_OK) == 0; });
}

void SliceCheck::add_trace(const trace::FileTrace& files) {
    written_ = files.written;
    for (const fs::path& file : files.read) {
        if (is_a_gpu_driver(file))
            throw OptionError(Place::of_option("sliced"),
                              " would misjudge this benchmark: it loads {}, and a GPU goes on while its "
                              "program is stopped; leave --sliced out",
                              file.filename().string());
    }
}

void SliceCheck::add_plain(const Values& values, double waits) {
    if (has_passed_) return;
    latest_ = values;
    plain_waits_ = waits;
}

void SliceCheck::add_sliced(const Values& values, double waits) {
    ++sliced_runs_;
    const std::optional<Values> plain = std::exchange(latest_, std::nullopt);
    if (!plain) {
        // While the machine is busy, computing may outlast a wait that shows at other times.
        if (sliced_runs_ == next_check_) has_passed_ = false;
        return;
    }
    const bool keeps_waits = waits_agree(*plain, waits);
    has_passed_ = values_agree(*plain, values) && keeps_waits;
    next_check_ = runs_between_checks * sliced_runs_;
}

// Waits tell far more than times do, since they hardly depend on the machine's speed.
bool SliceCheck::waits_agree(const Values& plain, double waits) {
    const bool is_judged = judged_.empty() || contains(judged_, metrics::wall);
    if (!is_judged || !plain.contains(metrics::wall) || std::ranges::any_of(plain, is_of_a_suite))
        return true;
    const double wall = plain.at(metrics::wall);
    const double lost = plain_waits_ - waits;
    const double tolerated = std::max(least_lost_seconds, tolerated_share * wall) + noise_of_waits * waits;
    lost_waits_ += lost > tolerated ? 1 : -1;
    if (lost_waits_ < 0) {
        lost_waits_ = 0;
        return true;
    }
    if (lost_waits_ < most_lost_waits) return false;
    throw OptionError(
        Place::of_option("sliced"),
        " would misjudge this benchmark: for {:.0f}% of its time it waits for something that goes "
        "on while it is stopped, such as a timer or a device; leave --sliced out, or judge a CPU "
        "time",
        100 * lost / wall);
}

bool SliceCheck::values_agree(const Values& plain, const Values& sliced) {
    std::optional<std::pair<std::string, double>> doubt;
    for (const auto& [metric, changes] : changes_between(plain, sliced, judged_)) {
        const double change = stats::median(changes);
        if (std::abs(change) < std::log(tolerated_factor)) agreed_.insert(metric);
        if (!agreed_.contains(metric)) doubt.emplace(metric, std::exp(change));
    }
    if (!doubt || ++disagreements_ < most_disagreements) return !doubt;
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
