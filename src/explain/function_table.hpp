#pragma once

#include <array>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "explain/call_paths.hpp"
#include "explain/library_time.hpp"
#include "explain/stack_tree.hpp"
#include "results/explanation.hpp"
#include "results/profile.hpp"

namespace regress::explain {

// Whether the diff between the sides touches a function.
using EditTest = std::function<bool(const Frame&)>;

inline bool none_is_edited(const Frame& /*function*/) {
    return false;
}

// The time of each function in each profile of both sides. A stack is charged to its innermost frame in the
// project's own code, so the functions add up to the whole.
class FunctionTable {
public:
    // Functions that are judged as one, by their places in the table.
    using Group = CallPaths::Functions;
    using Subtree = CallPaths::Subtree;

    struct Finding {
        FunctionVerdict verdict = FunctionVerdict::inconclusive;
        std::optional<Interval> interval;

        [[nodiscard]] bool has_changed() const { return FunctionChange{.verdict = verdict}.has_changed(); }
    };

    // Side 0 is A, and side 1 is B.
    void add(const Profile& profile, std::size_t side);

    // One for each profile of the side.
    [[nodiscard]] const std::vector<double>& totals(std::size_t side) const { return totals_.at(side); }
    [[nodiscard]] std::vector<double> times_of(const Group& group, std::size_t side) const;

    [[nodiscard]] double change_of(const Group& group) const;

    // Every function is in one, and the largest change comes first. A function that only one side has is
    // grouped with the one that its time went to or came from. Changes below `least` are too small for that.
    [[nodiscard]] std::vector<Group> groups(double least) const;

    [[nodiscard]] const CallPaths& paths() const { return paths_; }

    // The innermost function beneath which lies most of the change that these others leave.
    [[nodiscard]] std::optional<Subtree> spread_beside(const Group& others, double least) const;

    struct Verdicts {
        std::function<Finding(const Group&)> of_group;
        std::optional<std::pair<Subtree, Finding>>
            of_spread;  // which leaves out all groups that have changed
    };

    // Both sides have a profile or more. Its method is left to the caller.
    [[nodiscard]] Explanation explanation(double least, const Verdicts& verdicts,
                                          const EditTest& is_edited) const;

private:
    struct Function {
        Frame frame;  // as B has it, if it does
        std::array<std::vector<double>, 2> times;
        std::array<bool, 2> is_seen{};  // anywhere in a stack
        std::array<double, 2> waiting{};
        LibraryTime library;
        std::set<std::size_t> callers;
        std::array<double, 2> on_device{};
    };

    std::size_t place_of(const Frame& frame, std::size_t side);
    void charge(const Stack& stack, const Profile& profile, const std::vector<std::size_t>& places,
                std::size_t side);
    [[nodiscard]] bool is_one_sided(std::size_t place) const;
    [[nodiscard]] std::optional<std::size_t> partner_of(std::size_t place,
                                                        const std::vector<double>& changes) const;
    [[nodiscard]] double difference_of_means(std::array<double, 2> sums) const;
    [[nodiscard]] FunctionChange row_for(const Group& group, const EditTest& is_edited) const;
    [[nodiscard]] FunctionChange row_for(const Subtree& spread, const EditTest& is_edited) const;
    [[nodiscard]] std::optional<Caller> caller_to_blame(const Group& group, const FunctionChange& row,
                                                        const EditTest& is_edited) const;
    [[nodiscard]] std::array<double, 2> profiles() const;
    void describe_operator(const Group& group, const LibraryTime& library, double waiting,
                           FunctionChange& row) const;
    [[nodiscard]] std::vector<WaitChange> grown_waits() const;

    std::string unit_;
    bool has_device_ = false;
    std::map<std::string, std::array<OperatorCounts, 2>> counts_;
    std::vector<Function> functions_;
    std::map<std::pair<std::string, std::string>, std::size_t> places_;  // by name and file
    std::array<std::vector<double>, 2> totals_;
    CallPaths paths_;
    StackTree stacks_;
};

}  // namespace regress::explain
