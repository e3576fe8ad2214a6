#include "workflows/bisect/culprit_study.hpp"

#include <fmt/format.h>

#include "results/note_kinds.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"
#include "workflows/job/explain_row.hpp"

namespace regress::bisect {
namespace {

// Most jobs have one culprit, and it is not yet known whether more will follow.
constexpr double share_for_the_next = 0.75;

// The report comes only after the search for the rest, which can take long.
void tell(const std::string& what, const std::vector<std::string>& items, Progress& progress) {
    constexpr std::size_t most = 3;
    if (items.empty()) return;
    progress.step(fmt::format("{} {}{}", what,
                              fmt::join(std::span(items).first(std::min(items.size(), most)), ", "),
                              items.size() > most ? fmt::format(" and {} more", items.size() - most) : ""));
}

std::optional<Note> obstacle_to_hunks(const Culprit& culprit) {
    if (culprit.packages.empty() && !culprit.repository.empty())
        return note::hunks_in_pin(culprit.candidates.back().label);
    if (!culprit.packages.empty() && culprit.repository.empty())
        return note::needs_source(culprit.packages.front().name);
    return std::nullopt;
}

}  // namespace

void CulpritStudy::run(Culprit& culprit, search::PointPair points, const HunkSearch::Setup& setup) {
    const SearchSpace& space = *setup.shared->space;
    if (!job::is_explained(space.spec(), *setup.planned)) return;
    const std::array sides{space.side_of(points.a), space.side_of(points.b)};
    Row& row = culprit.effects.front().confirmation;
    std::string_view step = "functions";
    const auto note_failure = [&](const std::string& error) {
        notes_->add(note::not_searched(step, culprit.candidates.back().label, split(error, '\n').front()));
    };
    try {
        job::explain_row(row,
                         {&space.spec(),
                          setup.planned,
                          {sides.data(), &sides[1]},
                          setup.oracle->runners_of(points),
                          setup.benchmark,
                          setup.metric,
                          setup.oracle->varies_layouts() && !setup.oracle->layout_obstacle(points)},
                         for_functions_.take(share_for_the_next), setup.shared->factory->job(),
                         *setup.progress);
        std::vector<std::string> names;
        const Explanation explanation = row.explanation.value_or(Explanation());
        for (const FunctionChange& function : explanation.functions) {
            if (function.has_changed()) names.push_back(function.name);
        }
        tell("The change lies in", names, *setup.progress);

        step = "hunks";
        if (!wants_hunks_ || !entered_.insert(culprit.candidates.back().id).second) return;
        if (const auto obstacle = obstacle_to_hunks(culprit)) {
            notes_->add(*obstacle);
            return;
        }
        HunkSearch(setup, points, for_hunks_.take(share_for_the_next), random_.next()).run(culprit, *notes_);
        tell("It comes from",
             transformed(culprit.hunks,
                         [](const Hunk& hunk) { return fmt::format("{}:{}", hunk.file, hunk.line); }),
             *setup.progress);
    } catch (const Failure& failure) {
        note_failure(failure.what());
    } catch (const search::Unusable& unusable) {
        note_failure(unusable.what());
    }
}

}  // namespace regress::bisect
