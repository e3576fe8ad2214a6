#include "explain/function_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "stats/summary.hpp"
#include "util/fs.hpp"
#include "util/ranges.hpp"

namespace regress::explain {
namespace {

constexpr std::size_t not_own = std::string::npos;

// A stack without any of the project's code is charged to the library that it ends in.
Frame library_frame(const Stack& stack, const Profile& profile) {
    if (stack.frames.empty()) return {"[unknown]"};
    const Frame& innermost = profile.frames[stack.frames.back()];
    if (innermost.object.empty()) return {"[libraries]"};
    return {fmt::format("[{}]", fs::path(innermost.object).filename().string())};
}

}  // namespace

std::size_t FunctionTable::place_of(const Frame& frame, std::size_t side) {
    const std::size_t place = places_.try_emplace({frame.name, frame.file}, functions_.size()).first->second;
    if (place == functions_.size()) functions_.push_back({frame});
    if (side == 1) functions_[place].frame = frame;
    functions_[place].is_seen.at(side) = true;
    return place;
}

// `places` has the function for each of the profile's frames.
void FunctionTable::charge(const Stack& stack, const Profile& profile, const std::vector<std::size_t>& places,
                           std::size_t side) {
    const auto is_own = [&](std::size_t frame) { return places[frame] != not_own; };
    const auto none = stack.frames.rend();
    const auto own = std::find_if(stack.frames.rbegin(), none, is_own);
    Function& function =
        functions_[own != none ? places[*own] : place_of(library_frame(stack, profile), side)];
    std::vector<double>& times = function.times.at(side);
    times.resize(totals_.at(side).size());
    times.back() += stack.amount;
    if (stack.is_waiting) function.waiting.at(side) += stack.amount;
    if (stack.is_on_device && !stack.is_waiting) function.on_device.at(side) += stack.amount;
    const std::span<const std::size_t> beneath(own.base(), stack.frames.end());
    const bool is_native =
        own == none && !beneath.empty() && std::ranges::none_of(beneath, [&](std::size_t frame) {
            return profile.frames[frame].object.empty();
        });
    function.library.add(is_native ? beneath.last(1) : beneath, profile, stack.amount, side);
    if (own == none) return;
    if (const auto caller = std::find_if(std::next(own), none, is_own); caller != none)
        function.callers[places[*caller]].at(side) += stack.amount;
}

void FunctionTable::add(const Profile& profile, std::size_t side) {
    unit_ = profile.unit;
    has_device_ = has_device_ || profile.has_device;
    for (const auto& [name, counts] : profile.counts) {
        counts_[name].at(side).calls += counts.calls;
        counts_[name].at(side).waits += counts.waits;
    }
    totals_.at(side).push_back(profile.total());
    const std::vector<std::size_t> places = transformed(
        profile.frames, [&](const Frame& frame) { return frame.is_own ? place_of(frame, side) : not_own; });
    for (const Stack& stack : profile.stacks) charge(stack, profile, places, side);
    stacks_.add(profile, side);
}

std::vector<double> FunctionTable::times_of(const Group& group, std::size_t side) const {
    std::vector<double> sums(totals_.at(side).size());
    for (const std::size_t place : group) {
        const std::vector<double>& times = functions_[place].times.at(side);
        std::ranges::transform(times, sums, sums.begin(), std::plus());
    }
    return sums;
}

double FunctionTable::change_of(const Group& group) const {
    return stats::mean(times_of(group, 1)) - stats::mean(times_of(group, 0));
}

bool FunctionTable::is_one_sided(std::size_t place) const {
    return functions_[place].is_seen[0] != functions_[place].is_seen[1];
}

// A function that came or went may have moved to another file, been renamed, or been split off from its
// caller or inlined into it. The other party then changed the other way.
std::optional<std::size_t> FunctionTable::partner_of(std::size_t place,
                                                     const std::vector<double>& changes) const {
    const Function& function = functions_[place];
    std::optional<std::size_t> partner;
    std::pair<bool, double> best{false, -HUGE_VAL};
    for (std::size_t other = 0; other < functions_.size(); ++other) {
        const bool has_its_name = is_one_sided(other) && functions_[other].frame.name == function.frame.name;
        const bool is_related = is_one_sided(other) || function.callers.contains(other);
        const double share_made_up = -changes[other] / changes[place];
        if (!is_related || share_made_up <= (has_its_name ? 0 : 0.25)) continue;
        if (const std::pair fit(has_its_name, -std::abs(std::log(share_made_up))); fit > best) {
            best = fit;
            partner = other;
        }
    }
    return partner;
}

std::vector<FunctionTable::Group> FunctionTable::groups(double least) const {
    std::vector<std::size_t> group_of(functions_.size());
    std::iota(group_of.begin(), group_of.end(), 0);
    const std::vector<double> changes =
        transformed(group_of, [&](std::size_t place) { return change_of({place}); });
    for (std::size_t place = 0; place < functions_.size(); ++place) {
        if (!is_one_sided(place) || std::abs(changes[place]) <= least / 2) continue;
        if (const auto partner = partner_of(place, changes))
            std::ranges::replace(group_of, std::size_t{group_of[place]}, std::size_t{group_of[*partner]});
    }
    std::vector<std::pair<double, Group>> all(functions_.size());
    for (std::size_t place = 0; place < functions_.size(); ++place) {
        all[group_of[place]].first += changes[place];
        all[group_of[place]].second.insert(place);
    }
    std::erase_if(all, [](const auto& each) { return each.second.empty(); });
    std::ranges::stable_sort(all, std::greater(), [](const auto& each) { return std::abs(each.first); });
    return transformed(all, [](const auto& each) { return each.second; });
}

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
    std::map<std::size_t, double> callers;
    for (const std::size_t place : group) {
        device += difference_of_means(functions_[place].on_device);
        for (const auto& [caller, sums] : functions_[place].callers)
            callers[caller] += difference_of_means(sums);
    }
    if (has_device_) change.parts = {device, row.change() - device - waiting, waiting};
    const auto share_of = [&](const auto& caller) { return caller.second / row.change(); };
    if (const auto most = std::ranges::max_element(callers, {}, share_of);
        most != callers.end() && share_of(*most) > 0.5) {
        const Frame& frame = functions_[most->first].frame;
        row.caller = {frame.name, frame.file, frame.line};
    }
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

// A group goes by the member that takes the most time in B.
FunctionChange FunctionTable::row_for(const Group& group) const {
    const auto time_in_b = [&](std::size_t place) { return stats::mean(times_of({place}, 1)); };
    const Frame& frame = functions_[std::ranges::max(group, {}, time_in_b)].frame;
    FunctionChange row{frame.name, frame.file, frame.line, stats::mean(times_of(group, 0)),
                       stats::mean(times_of(group, 1))};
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
    return row;
}

Explanation FunctionTable::explanation(double least,
                                       const std::function<Finding(const Group&)>& judge) const {
    constexpr std::size_t most_untested = 8;
    double least_to_list = least;
    Explanation explanation{.unit = unit_, .profiles = std::min(totals_[0].size(), totals_[1].size())};
    std::vector<FunctionChange>& rows = explanation.functions;
    for (const Group& group : groups(least)) {
        const Finding finding = judge(group);
        FunctionChange row = row_for(group);
        row.verdict = finding.verdict;
        if (finding.interval)
            row.interval = {std::min(finding.interval->low, row.change()),
                            std::max(finding.interval->high, row.change())};
        const auto has_moved = [&](std::size_t place) {
            return std::abs(change_of({place})) > std::max(least, 3 * std::abs(row.change()));
        };
        if (!row.has_changed() && !row.includes.empty() && std::ranges::any_of(group, has_moved)) {
            for (const std::size_t place : group)
                rows.emplace_back(row_for({place})).verdict = FunctionVerdict::moved;
        } else if (row.has_changed() ||
                   (rows.size() < most_untested && std::abs(row.change()) > least_to_list)) {
            // Beside a function that has changed, small differences are clutter.
            if (row.has_changed()) least_to_list = std::max(least_to_list, std::abs(row.change()) / 3);
            rows.push_back(std::move(row));
        }
    }
    FunctionChange rest{.name = unattributed, .a = stats::mean(totals_[0]), .b = stats::mean(totals_[1])};
    const double whole = rest.change();
    for (const FunctionChange& row : rows) {
        rest.a = std::max(rest.a - row.a, 0.0);
        rest.b = std::max(rest.b - row.b, 0.0);
    }
    rows.push_back(rest);
    for (FunctionChange& row : rows) {
        row.share = whole != 0 ? row.change() / whole : 0;
        explanation.explained += row.has_changed() ? row.share : 0;
    }
    explanation.explained = std::clamp(explanation.explained, 0.0, 1.0);
    std::ranges::stable_sort(rows, std::greater(),
                             [](const FunctionChange& row) { return std::abs(row.change()); });
    explanation.stacks = stacks_.stacks(profiles());
    explanation.waits = grown_waits();
    return explanation;
}

}  // namespace regress::explain
