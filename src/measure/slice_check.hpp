#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "results/row.hpp"
#include "trace/file_trace.hpp"

namespace regress::measure {

// Finds out whether a side gives the same values in slices as it does alone. It does not if it times itself
// by the wall clock, runs until a deadline, works on a GPU, or loses its caches with every turn.
class SliceCheck {
public:
    // Only these metrics matter, unless none is given or the runs are a suite's.
    explicit SliceCheck(std::vector<std::string> judged = {}) : judged_(std::move(judged)) {}

    [[nodiscard]] bool has_passed() const { return has_passed_; }
    [[nodiscard]] bool needs_plain_run() const { return !has_passed_ && !latest_; }
    [[nodiscard]] bool needs_trace() const { return !written_; }

    void add_plain(const Values& values);
    void add_trace(const trace::FileTrace& files) { written_ = files.written; }
    // Throws OptionError once the values have differed too often for noise to be the reason.
    void add_sliced(const Values& values);
    // Throws OptionError if both sides write to one file.
    void require_apart_from(const SliceCheck& other) const;

private:
    std::vector<std::string> judged_;
    std::optional<Values> latest_;  // of a plain run that no sliced one has been set against yet
    std::optional<std::set<fs::path>> written_;
    std::set<std::string> agreed_;  // metrics
    int disagreements_ = 0;
    bool has_passed_ = false;
};

}  // namespace regress::measure
