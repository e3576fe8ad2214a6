#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "results/row.hpp"
#include "trace/file_trace.hpp"

namespace regress::measure {

// By the trace of a run if there is one, and else by whether this machine has a GPU.
bool may_use_a_gpu(const std::optional<trace::FileTrace>& files);

// Finds out whether a side gives the same values in slices as it does alone. It does not if it times itself
// by the wall clock, runs until a deadline, works on a GPU, loses its caches with every turn, or waits for
// something that goes on while it is stopped.
class SliceCheck {
public:
    // Only these metrics matter, unless none is given or the runs are a suite's.
    explicit SliceCheck(std::vector<std::string> judged = {}) : judged_(std::move(judged)) {}

    [[nodiscard]] bool has_passed() const { return has_passed_; }
    [[nodiscard]] bool needs_plain_run() const { return !has_passed_ && !latest_; }
    [[nodiscard]] bool needs_trace() const { return !written_; }

    // `waits` are the seconds of a run in which none of its threads could run.
    void add_plain(const Values& values, double waits = 0);
    // Throws OptionError if it loaded the driver of a GPU.
    void add_trace(const trace::FileTrace& files);
    // Throws OptionError once the values have differed too often for noise to be the reason.
    void add_sliced(const Values& values, double waits = 0);
    // Throws OptionError if both sides write to one file.
    void require_apart_from(const SliceCheck& other) const;

private:
    bool values_agree(const Values& plain, const Values& sliced);
    bool waits_agree(const Values& plain, double waits);

    std::vector<std::string> judged_;
    std::optional<Values> latest_;  // of a plain run that no sliced one has been set against yet
    std::optional<std::set<fs::path>> written_;
    std::set<std::string> agreed_;  // metrics
    double plain_waits_ = 0;
    int disagreements_ = 0;
    int lost_waits_ = 0;  // the tries that lost some, less those that did not
    std::size_t sliced_runs_ = 0;
    std::size_t next_check_ = 0;  // after so many of those
    bool has_passed_ = false;
};

}  // namespace regress::measure
