#pragma once

#include <optional>
#include <string>
#include "measure/sampler.hpp"
#include "stats/layout_test.hpp"

namespace regress::measure {

// Where the linker happens to put the code changes its speed. Larger changes than this are taken to be more
// than that.
inline constexpr double reach_of_layout = 0.3;

// Gives one side's programs and libraries in other layouts.
class Layouts : public Interface {
public:
    struct Survey {
        std::string obstacle;     // why there are no other layouts, as a clause
        double seconds = 0;       // that one takes to link
        double most_seconds = 0;  // for all that are few and slow
    };

    // Finds out how the side can be linked again. Only the first call takes time.
    virtual const Survey& survey(SideRunner& side) = 0;

    // The last layout again, or a new one. Throws Failure.
    virtual process::Substitutes draw(bool is_new) = 0;
};

struct LayoutPlan {
    std::string obstacle;
    stats::LayoutDesign design;
    bool is_quick = false;  // to link, so that every run could have its own layout
};

// `asked` is the number of layouts that the user wants, or 0.
LayoutPlan plan_layouts(SideRunner& a, SideRunner& b, std::size_t asked);

// While it lives, both sides run in other layouts.
class LayoutScope {
public:
    // `pairs_so_far` of this design decide whether they are new.
    LayoutScope(SideRunner& a, SideRunner& b, stats::LayoutDesign design, std::size_t pairs_so_far,
                Sampler& sampler);
    LayoutScope(const LayoutScope&) = delete;
    LayoutScope& operator=(const LayoutScope&) = delete;
    ~LayoutScope();

private:
    SideRunner* a_;
    SideRunner* b_;
};

// Whether the row's values could depend on the layout. Counts, sizes, exact values and GPUs do not.
bool depends_on_layout(const Row& row);

// Whether layout alone could be behind the row's change.
bool may_be_layout(const Row& row);

// For the report, where a change that may be layout could not be checked.
std::string unchecked_layout_note(const std::string& obstacle);

// For the report, where a change did not hold over layouts.
std::string only_layout_note(const std::string& subject, double as_built, std::size_t layouts);

}  // namespace regress::measure
