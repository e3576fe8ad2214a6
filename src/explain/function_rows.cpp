// How a FunctionTable becomes an explanation's rows.
#include <algorithm>
#include <cmath>

#include "explain/function_table.hpp"
#include "explain/shares.hpp"
#include "stats/summary.hpp"

namespace regress::explain {

std::array<double, 2> FunctionTable::profiles() const {
    return {static_cast<double>(totals_[0].size()), static_cast<double>(totals_[1].size())};
}

double FunctionTable::difference_of_means(std::array<double, 2> sums) const {
    return sums[1] / profiles()[1] - sums[0] / profiles()[0];
}

void FunctionTable::describe_operator(const Group& group, const LibraryTime& library, double waiting,
                                      FunctionChange& row) const {
    OperatorChange& change = row.as_operator.emplace(
        OperatorChange{.kernels_came = library.kernels_only_of(1, row.b, profiles()),
                       .kernels_went = library.kernels_only_of(0, row.a, profiles())});
    if (const auto counts = counts_.find(row.name); counts != counts_.end())
        change.calls = {counts->second[0].calls / profiles()[0], counts->second[1].calls / profiles()[1]};
    double device = 0;
    for (const std::size_t place : group) device += difference_of_means(functions_[place].on_device);
    if (has_device_) change.parts = {device, row.change() - device - waiting, waiting};
}

// A function that was not edited mostly costs more because it is called more: by one that was, or by the one
// caller whose share of it has grown. An operator is always given its caller.
std::optional<Caller> FunctionTable::caller_to_blame(const Group& group, const FunctionChange& row,
                                                     const EditTest& is_edited) const {
    if (row.is_edited) return std::nullopt;
    std::vector<std::pair<CallPaths::Beneath, const Frame*>> callers;
    for (const auto& [place, beneath] : paths_.callers_of(group)) {
        if (beneath.change() / row.change() > 0.5) callers.emplace_back(beneath, &functions_[place].frame);
    }
    std::ranges::stable_sort(callers, {}, [](const auto& each) { return each.first.distance; });
    const auto as_caller = [&](const Frame& frame) {
        return Caller{frame.name, frame.file, frame.line, is_edited(frame)};
    };
    if (callers.empty()) return std::nullopt;
    if (row.as_operator) return as_caller(*callers.front().second);
    for (const auto& [beneath, frame] : callers) {
        if (is_edited(*frame)) return as_caller(*frame);
    }
    const auto& [nearest, frame] = callers.front();
    const bool stands_out =
        row.a > 0 && nearest.change() / row.change() > 0.8 && nearest.means[0] / row.a < 0.5;
    return stands_out ? std::optional(as_caller(*frame)) : std::nullopt;
}

// A wait costs no time of its own while the device is busy. It leaves the device idle afterwards, though.
std::vector<WaitChange> FunctionTable::grown_waits() const {
    constexpr double clearly = 1.5;
    std::vector<WaitChange> grown;
    for (const auto& [name, counts] : counts_) {
        const WaitChange change{name, counts[0].waits / profiles()[0], counts[1].waits / profiles()[1]};
        if (change.b >= change.a + 1 && change.b >= clearly * change.a) grown.push_back(change);
    }
    std::ranges::sort(grown, std::greater(), [](const WaitChange& each) { return each.b - each.a; });
    return grown;
}

FunctionChange FunctionTable::row_for(const Subtree& spread, const EditTest& is_edited) const {
    const Frame& frame = functions_[spread.root].frame;
    return {.name = frame.name,
            .file = frame.file,
            .line = frame.line,
            .a = stats::mean(paths_.times_of(spread, 0)),
            .b = stats::mean(paths_.times_of(spread, 1)),
            .is_edited = is_edited(frame),
            .is_spread = true};
}

// A group goes by the member that changed most in its direction.
FunctionChange FunctionTable::row_for(const Group& group, const EditTest& is_edited) const {
    const double change = change_of(group);
    const Frame& frame = functions_[std::ranges::max(group, {}, [&](std::size_t place) {
                             return change * change_of({place});
                         })].frame;
    FunctionChange row{frame.name, frame.file, frame.line, stats::mean(times_of(group, 0)),
                       stats::mean(times_of(group, 1))};
    row.is_edited = is_edited(frame);
    double waiting = 0;
    LibraryTime library;
    for (const std::size_t place : group) {
        const Function& member = functions_[place];
        if (member.frame.name != row.name) row.includes.push_back(member.frame.name);
        waiting += difference_of_means(member.waiting);
        library.add(member.library);
    }
    if (row.change() == 0) return row;
    row.is_waiting = waiting / row.change() > 0.5;
    row.via = library.callees(row.change(), profiles());
    if (frame.kind == FrameKind::operation) describe_operator(group, library, waiting, row);
    if (row.is_a_function()) row.caller = caller_to_blame(group, row, is_edited);
    return row;
}

Explanation FunctionTable::explanation(double least, const Verdicts& verdicts,
                                       const EditTest& is_edited) const {
    constexpr std::size_t most_untested = 8;
    Explanation explanation{.unit = unit_, .profiles = std::min(totals_[0].size(), totals_[1].size())};
    std::vector<FunctionChange>& rows = explanation.functions;
    const auto judged = [](FunctionChange row, const Finding& finding) {
        row.verdict = finding.verdict;
        if (finding.interval)
            row.interval = {std::min(finding.interval->low, row.change()),
                            std::max(finding.interval->high, row.change())};
        return row;
    };
    // Beside a function that has changed, small differences are clutter, and beside a spread they may lie in
    // it.
    double least_to_list = least;
    if (const auto& spread = verdicts.of_spread; spread && spread->second.has_changed()) {
        rows.push_back(judged(row_for(spread->first, is_edited), spread->second));
        least_to_list = HUGE_VAL;
    }
    for (const Group& group : groups(least)) {
        const Finding finding = verdicts.of_group(group);
        const double change = std::abs(change_of(group));
        const auto has_moved = [&](std::size_t place) {
            return std::abs(change_of({place})) > std::max(least, 3 * change);
        };
        const auto has_another_name = [&](std::size_t place) {
            return functions_[place].frame.name != functions_[*group.begin()].frame.name;
        };
        if (finding.has_changed()) {
            least_to_list = std::max(least_to_list, change / 3);
            rows.push_back(judged(row_for(group, is_edited), finding));
        } else if (least_to_list < HUGE_VAL && std::ranges::any_of(group, has_another_name) &&
                   std::ranges::any_of(group, has_moved)) {
            for (const std::size_t place : group)
                rows.emplace_back(row_for(Group{place}, is_edited)).verdict = FunctionVerdict::moved;
        } else if (rows.size() < most_untested && change > least_to_list) {
            rows.push_back(judged(row_for(group, is_edited), finding));
        }
    }
    if (std::ranges::any_of(rows, &FunctionChange::has_changed))
        std::erase_if(rows,
                      [](const FunctionChange& row) { return !row.has_changed() && !row.is_a_function(); });
    share_out(explanation, stats::mean(totals_[0]), stats::mean(totals_[1]));
    explanation.stacks = stacks_.stacks(profiles());
    explanation.waits = grown_waits();
    return explanation;
}

}  // namespace regress::explain
