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
    const bool is_native = function.frame.name.starts_with('[') && !beneath.empty() &&
                           std::ranges::none_of(beneath, [&](std::size_t frame) {
                               return profile.frames[frame].object.empty();
                           });
    function.library.add(is_native ? beneath.last(1) : beneath, profile, stack.amount, side);
    std::vector<std::size_t> path;
    for (const std::size_t frame : stack.frames) {
        if (is_own(frame)) path.push_back(places[frame]);
    }
    if (!path.empty()) paths_.add(path, stack.amount, side);
    if (path.size() > 1) function.callers.insert(path[path.size() - 2]);
}

void FunctionTable::add(const Profile& profile, std::size_t side) {
    unit_ = profile.unit;
    has_device_ = has_device_ || profile.has_device;
    for (const auto& [name, counts] : profile.counts) {
        counts_[name].at(side).calls += counts.calls;
        counts_[name].at(side).waits += counts.waits;
    }
    totals_.at(side).push_back(profile.total());
    paths_.begin_profile(side);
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
        const bool is_related = functions_[other].frame.kind == function.frame.kind &&
                                (is_one_sided(other) || function.callers.contains(other));
        const double share_made_up = -changes[other] / changes[place];
        if (!is_related || functions_[other].frame.name.starts_with('[') ||
            share_made_up <= (has_its_name ? 0 : 0.25))
            continue;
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
        if (!is_one_sided(place) || functions_[place].frame.name.starts_with('[') ||
            std::abs(changes[place]) <= least / 2)
            continue;
        if (const auto partner = partner_of(place, changes))
            std::ranges::replace(group_of, std::size_t{group_of[place]}, std::size_t{group_of[*partner]});
    }
    std::vector<std::pair<double, Group>> all(functions_.size());
    for (std::size_t place = 0; place < functions_.size(); ++place) {
        all[group_of[place]].first += changes[place];
        all[group_of[place]].second.insert(place);
    }
    std::erase_if(all, [&](const auto& each) {
        return each.second.empty() || functions_[*each.second.begin()].frame.name == unattributed;
    });
    std::ranges::stable_sort(all, std::greater(), [](const auto& each) { return std::abs(each.first); });
    return transformed(all, [](const auto& each) { return each.second; });
}

std::optional<FunctionTable::Subtree> FunctionTable::spread_beside(const Group& others, double least) const {
    constexpr double most_of_it = 0.7;
    const double rest = stats::mean(totals_[1]) - stats::mean(totals_[0]) - change_of(others);
    const std::map<std::size_t, CallPaths::Beneath> subtrees = paths_.subtrees_without(others);
    double largest = 0;
    for (const auto& [root, beneath] : subtrees) largest = std::max(largest, beneath.change() / rest);
    std::optional<std::pair<double, std::size_t>> innermost;
    for (const auto& [root, beneath] : subtrees) {
        if (beneath.change() / rest < most_of_it * std::max(largest, 0.5) ||
            std::abs(beneath.change()) < least || functions_[root].frame.name.starts_with('['))
            continue;
        const std::pair own(beneath.distance, root);
        innermost = std::min(innermost.value_or(own), own);
    }
    return innermost ? std::optional(Subtree{innermost->second, others}) : std::nullopt;
}

}  // namespace regress::explain
