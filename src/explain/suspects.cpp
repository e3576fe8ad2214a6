#include "explain/suspects.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "explain/library_time.hpp"
#include "stats/summary.hpp"

namespace regress::explain {
namespace {

// For each pair, how much a function's time grew, in units of a run of A.
struct Growth {
    Frame function;
    std::vector<double> own;
    std::vector<double> with_callees;
};

// Lines move, so a function is known by its name and its file.
using Growths = std::map<std::pair<std::string, std::string>, Growth>;

// Each profile is scaled to what its side takes, so that the machine's speed at that moment drops out.
void add_profile(const Profile& profile, double time, std::size_t pair, std::size_t pairs, Growths& growths) {
    const double total = profile.total();
    for (const Stack& stack : profile.stacks) {
        std::set<Growth*> on_stack;
        Growth* innermost = nullptr;
        for (const std::size_t place : stack.frames) {
            const Frame& frame = profile.frames[place];
            if (!frame.is_own) continue;
            innermost = &growths
                             .try_emplace({frame.name, frame.file}, Growth{{frame.name, frame.file},
                                                                           std::vector<double>(pairs),
                                                                           std::vector<double>(pairs)})
                             .first->second;
            if (time > 0) innermost->function = frame;
            on_stack.insert(innermost);
        }
        if (innermost == nullptr || total <= 0) continue;
        innermost->own[pair] += time * stack.amount / total;
        for (Growth* growth : on_stack) growth->with_callees[pair] += time * stack.amount / total;
    }
}

// Of the whole change, or 0 if that is small or the pairs do not agree on it.
double clear_share(const std::vector<double>& growths, double change) {
    constexpr double least_share = 0.12;
    const double mean = stats::mean(growths);
    double squares = 0;
    for (const double growth : growths) squares += (growth - mean) * (growth - mean);
    const auto count = static_cast<double>(growths.size());
    const double error = std::sqrt(squares / (count - 1) / count);
    return mean / change > least_share && std::abs(mean) > 3 * error ? mean / change : 0;
}

}  // namespace

std::vector<Suspect> suspects_in(std::span<const std::pair<Profile, Profile>> pairs, double ratio) {
    Growths growths;
    for (std::size_t pair = 0; pair < pairs.size(); ++pair) {
        add_profile(pairs[pair].first, -1, pair, pairs.size(), growths);
        add_profile(pairs[pair].second, ratio, pair, pairs.size(), growths);
    }
    std::vector<Suspect> suspects;
    for (const auto& [name, growth] : growths) {
        if (const double own = clear_share(growth.own, ratio - 1); own > 0) {
            suspects.push_back({growth.function, own});
        } else if (const double share = clear_share(growth.with_callees, ratio - 1); share > 0) {
            suspects.push_back({growth.function, share, true});
        }
    }
    std::ranges::stable_sort(suspects, std::greater(), &Suspect::share);
    return suspects;
}

std::vector<Suspect> suspect_packages_in(std::span<const std::pair<Profile, Profile>> pairs, double ratio) {
    std::vector<std::pair<Profile, Profile>> by_package(pairs.begin(), pairs.end());
    for (auto& [a, b] : by_package) {
        for (Profile* profile : {&a, &b}) {
            for (Frame& frame : profile->frames)
                frame = {.name = package_of(frame), .is_own = !package_of(frame).empty()};
        }
    }
    return suspects_in(by_package, ratio);
}

}  // namespace regress::explain
