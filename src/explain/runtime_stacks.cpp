#include "explain/runtime_stacks.hpp"

#include <algorithm>
#include <cmath>

#include "results/explanation.hpp"
#include "util/ranges.hpp"

namespace regress::explain {
namespace {

struct Sighting {
    double end = 0;
    std::vector<std::size_t> frames;
};

// By their starts.
using Sightings = std::multimap<double, Sighting>;

const Sighting* nearest_to(double time, const Sightings& sightings) {
    double least = 0.01;  // in seconds; the JVM samples only a few threads at a time
    const Sighting* nearest = nullptr;
    const auto next = sightings.upper_bound(time);
    if (next != sightings.end() && next->first - time < least) {
        least = next->first - time;
        nearest = &next->second;
    }
    if (next != sightings.begin() && time - std::prev(next)->second.end < least)
        nearest = &std::prev(next)->second;
    return nearest;
}

}  // namespace

Profile with_runtime_stacks(const TimedProfile& samples, const std::set<int>& processes,
                            const std::vector<TimedProfile>& of_runtime, const std::string& rest) {
    Profile joined{.unit = samples.profile.unit};
    FramePlaces places(joined);
    const auto places_for = [&](const Profile& profile) {
        return transformed(profile.frames, [&](const Frame& frame) { return places.place_of(frame); });
    };
    const auto is_own = [&](std::size_t frame) { return joined.frames[frame].is_own; };
    std::map<int, int> process_of;
    for (const Moment& moment : samples.moments) process_of[moment.thread] = moment.process;
    std::map<int, Sightings> by_thread;
    std::map<int, std::pair<double, double>> spans;  // by process
    std::set<int> reported;
    for (const auto& [profile, moments] : of_runtime) {
        const std::vector<std::size_t> placed = places_for(profile);
        for (std::size_t place = 0; place < moments.size(); ++place) {
            const Moment& moment = moments[place];
            const Sighting& sighting =
                by_thread[moment.thread]
                    .emplace(moment.time,
                             Sighting{moment.time + moment.length,
                                      transformed(profile.stacks[place].frames,
                                                  [&](std::size_t frame) { return placed[frame]; })})
                    ->second;
            reported.insert(process_of[moment.thread]);
            if (std::ranges::none_of(sighting.frames, is_own)) continue;
            auto& [first, last] = spans.try_emplace(process_of[moment.thread], HUGE_VAL, 0).first->second;
            first = std::min(first, moment.time);
            last = std::max(last, sighting.end);
        }
    }

    const std::vector<std::size_t> placed = places_for(samples.profile);
    for (std::size_t place = 0; place < samples.moments.size(); ++place) {
        const Moment& moment = samples.moments[place];
        Stack stack = samples.profile.stacks[place];
        for (std::size_t& frame : stack.frames) frame = placed[frame];
        if (const auto span = spans.find(moment.process);
            span != spans.end() && (moment.time < span->second.first || moment.time > span->second.second))
            continue;
        if (const Sighting* seen = nearest_to(moment.time, by_thread[moment.thread])) {
            std::erase_if(stack.frames, std::not_fn(is_own));
            stack.frames.insert(stack.frames.begin(), seen->frames.begin(), seen->frames.end());
        }
        if (processes.contains(moment.process) && std::ranges::none_of(stack.frames, is_own))
            stack.frames.insert(stack.frames.begin(),
                                places.place_of({reported.contains(moment.process) ? rest : unattributed}));
        joined.stacks.push_back(std::move(stack));
    }
    return joined;
}

}  // namespace regress::explain
