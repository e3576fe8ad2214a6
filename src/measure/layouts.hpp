// Where the linker happens to put the code changes its speed, so one build is one draw of that luck. This is
// the policy, for comparisons and bisects alike:
//
// - Where links are quick, every pair runs in new layouts. Their luck is then noise to the one test.
// - Elsewhere the pairs run as built, and a change that layout could explain is checked over a few layouts.
//   A verdict needs both tests, and that of the check stands.
// - Where nothing was linked, the result as built stands. Where linking again fails, it is marked as
// unchecked.
#pragma once

#include <optional>
#include <string>

#include "measure/sampler.hpp"
#include "stats/layout_test.hpp"

namespace regress::measure {

// Larger changes than this are taken to be more than layout.
inline constexpr std::size_t percent_within_layout = 30;

// Why there are no other layouts.
struct Obstacle {
    std::string why;          // as a clause
    bool is_failure = false;  // there was something to link, and it went wrong
};

// Gives one side's programs and libraries in other layouts.
class Layouts : public Interface {
public:
    struct Survey {
        std::optional<Obstacle> obstacle;
        double seconds = 0;       // that one takes to link
        double most_seconds = 0;  // for all that are few and slow
    };

    // Links the side once, and runs it in another layout. Only the first call takes time.
    virtual const Survey& survey(SideRunner& side) = 0;

    // Whether it has such layouts that take no longer than this, found out in about that time.
    virtual bool links_within(double seconds, SideRunner& side) = 0;

    // The last layout again, or a new one. Throws Failure.
    virtual process::Substitutes draw(bool is_new) = 0;

    // Whether one pair can run while both have other layouts, as it does when they have not.
    [[nodiscard]] virtual bool is_apart_from(const Layouts& other) const = 0;
};

struct CheckPlan {
    std::optional<Obstacle> obstacle;
    stats::LayoutDesign design;
};

// Where one benchmark's pairs come from: its own runners, or a bisect's journal.
class PairSource : public Interface {
public:
    // Both decide once.
    virtual bool varies_layouts() = 0;
    virtual const CheckPlan& plan_check() = 0;

    // As built, or the pair of this number in the design. Absent once the budget has ended.
    virtual std::optional<SamplePair> pair(std::optional<stats::LayoutDesign> design, std::size_t number) = 0;

    std::optional<SamplePair> usual_pair() {
        return pair(varies_layouts() ? std::optional(stats::LayoutDesign()) : std::nullopt, 0);
    }
};

// The two decisions, for a benchmark with these rows.
bool can_vary_layouts(const std::vector<MetricSpec>& specs, SideRunner& a, SideRunner& b, Sampler& sampler);
CheckPlan plan_check(const std::vector<MetricSpec>& specs, SideRunner& a, SideRunner& b);

// While it lives, both sides run in other layouts, or without a design as built.
class LayoutScope {
public:
    LayoutScope(SideRunner& a, SideRunner& b, std::optional<stats::LayoutDesign> design, std::size_t number,
                Sampler& sampler);
    LayoutScope(const LayoutScope&) = delete;
    LayoutScope& operator=(const LayoutScope&) = delete;
    ~LayoutScope();

private:
    SideRunner* a_;
    SideRunner* b_;
};

// Counts, sizes and rows on a GPU have no use for layouts, and --layouts 0 wants none.
bool minds_layout(const MetricSpec& spec);

// Whether layout alone could be behind the change of such a row.
bool may_be_layout(const Row& row);

// Puts the result over layouts in place of the row's own, which was measured on `as_built`.
void judge_over_layouts(Row& row, const stats::LayoutTest& test, std::span<const stats::Pair> as_built);

}  // namespace regress::measure
