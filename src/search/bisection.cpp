#include "search/bisection.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <iterator>
#include <set>

namespace regress {
namespace {

constexpr double too_doubtful_to_go_on = 0.1;

// The longest part of a branch whose two ends build, or a lone stop. A long broken end is passed in strides.
Stretch usable_part(Stretch branch, Lab& lab) {
    const auto trim = [&](auto end, auto without) {
        constexpr std::size_t single_steps = 4;
        for (std::size_t tries = 0; branch.size() > 1 && !lab.build(end().point); ++tries) {
            const std::size_t stride = std::size_t{1} << (tries - std::min(tries, single_steps));
            branch = without(std::min(stride, branch.size() - 1));
        }
    };
    trim([&] { return branch.back(); },
         [&](std::size_t count) { return branch.first(branch.size() - count); });
    trim([&] { return branch.front(); }, [&](std::size_t count) { return branch.subspan(count); });
    return branch;
}

}  // namespace

Bisection::Bisection(Lab& lab, const Ends& ends, double threshold, double alpha, std::uint64_t seed)
    : survey_(lab, ends, threshold, seed), court_(survey_, threshold, alpha, Random(~seed).next()) {}

void Bisection::search(const Line& line, Terrain& terrain) {
    explain(line, survey_.size(), std::nullopt, terrain);
}

void Bisection::explain(Stretch line, double size, std::optional<Probe> within, Terrain& terrain) {
    searched_.push_back({{line.begin(), line.end()}, within});
    Narrowing narrowing(line, size, survey_);
    for (bool going = true; going;) {
        try {
            going = pursue(narrowing, terrain);
        } catch (const Unusable& unusable) {
            const auto needs_it = [&](Probe probe) {
                return probe.a == unusable.point || probe.b == unusable.point;
            };
            if (std::ranges::any_of(unexplained(), needs_it) || !narrowing.forget(unusable.point)) throw;
        } catch (...) {
            if (!suspicion_) suspicion_ = narrowing.likeliest();
            throw;
        }
    }
}

// Deals with one more suspect. False once the line has no more to give.
bool Bisection::pursue(Narrowing& narrowing, Terrain& terrain) {
    const std::optional<Stretch> suspect = narrowing.next_suspect();
    if (!suspect) {
        // Fresh pairs, since the line may have seemed to differ only by chance.
        const std::optional<double> rest = survey_.weigh(narrowing.rest());
        if (rest && narrowing.try_again(*rest)) return true;
        if (rest && narrowing.is_spread(*rest)) {
            ++creeps_;
        } else if (rest) {
            suspicion_ = narrowing.likeliest();
        }
        return false;
    }
    const std::size_t findings = causes_.size() + creeps_;
    examine(*suspect, narrowing, terrain);
    if (explained_) return false;
    if (causes_.size() + creeps_ == findings) {
        // A suspect that the belief merely lost faith in may come up again.
        if (narrowing.probability_of(*suspect) >= too_doubtful_to_go_on) narrowing.acquit(*suspect);
        return true;
    }
    narrowing.mark_explained(*suspect);
    const std::optional<double> rest = survey_.weigh(narrowing.rest());
    if (rest) narrowing.aim_at(*rest);
    return rest.has_value();
}

void Bisection::examine(Stretch suspect, Narrowing& narrowing, Terrain& terrain) {
    const Probe probe = ends_of(suspect);
    const std::vector<Line> branches = terrain.inside(suspect, survey_.lab());
    std::vector<Probe> parts;
    std::optional<double> size;
    // If neither the branches nor the stretch itself seem to hold the change, one of them was misjudged.
    const std::size_t lines = searched_.size();
    for (int look = 0; look < 2 && !size && searched_.size() == lines; ++look) {
        parts.clear();
        for (const Line& branch : branches) {
            if (const auto part = explore(branch, probe, terrain)) parts.push_back(*part);
            if (explained_) return;
        }
        size = parts.empty() ? narrowing.aim() : survey_.weigh(apart_from(probe, parts));
    }
    if (!size) return;
    auto confirmation = court_.try_case(
        probe, parts, *size, [&] { return narrowing.probability_of(suspect) >= too_doubtful_to_go_on; });
    if (!confirmation) return;
    causes_.push_back(std::move(*confirmation));
    suspicion_.reset();
    // Beyond a time limit all changes look alike, and each look costs the whole limit.
    explained_ = survey_.lab().timed_out(probe);
    if (explained_) return;
    court_.narrow(causes_.back());
    explained_ = !survey_.weigh(unexplained());
}

// Searches a branch if it changed. Gives the part of it that could be judged.
std::optional<Probe> Bisection::explore(Stretch branch, Probe within, Terrain& terrain) {
    for (;;) {
        branch = usable_part(branch, survey_.lab());
        if (branch.size() < 2) return std::nullopt;
        const Probe ends = ends_of(branch);
        try {
            if (const auto size = survey_.weigh({ends})) explain(branch, *size, within, terrain);
            return ends;
        } catch (const Unusable& unusable) {
            if (unusable.point != ends.a && unusable.point != ends.b) throw;
        }
    }
}

Contrast Bisection::unexplained() const {
    Contrast explained;
    for (const Confirmation& cause : causes_)
        std::ranges::copy(cause.contrast(), std::back_inserter(explained));
    return apart_from(survey_.ends(), explained);
}

std::vector<Confirmation> Bisection::causes() const {
    std::vector<Confirmation> updated = causes_;
    for (Confirmation& cause : updated) court_.update(cause);
    return updated;
}

double Bisection::as_measured(double size) const {
    return survey_.direction() == Change::up ? size : -size;
}

double Bisection::share_of(const Contrast& contrast) const {
    return survey_.estimate(contrast).value / std::max(survey_.estimate({survey_.ends()}).value, 1e-12);
}

double Bisection::rest() const {
    return std::exp(as_measured(survey_.estimate(unexplained()).value));
}

bool Bisection::is_offset() const {
    const Estimate rest = survey_.estimate(unexplained());
    return rest.value + 3 * rest.error < -survey_.least_size();
}

std::vector<Mark> Bisection::marks() const {
    std::set<Point> measured;
    for (const Observation& seen : survey_.observations()) measured.insert({seen.probe.a, seen.probe.b});

    std::vector<Mark> marks;
    for (const auto& [line, within] : searched_) {
        Mark origin;
        auto place = marks.end();
        if (within) {
            const auto before = std::ranges::find(marks, within->a, &Mark::point);
            place = std::ranges::find(marks, within->b, &Mark::point);
            if (before == marks.end() || place == marks.end()) continue;
            origin = {.depth = place->depth + 1, .log_ratio = before->log_ratio};
        }
        std::vector<Mark> own;
        for (const Stop& stop : std::span(line).subspan(within ? 1 : 0)) {
            if (!measured.contains(stop.point)) continue;
            const Estimate rise = survey_.estimate({{line.front().point, stop.point}});
            own.push_back({stop.point, origin.depth, origin.log_ratio + as_measured(rise.value)});
        }
        marks.insert(place, own.begin(), own.end());
    }
    return marks;
}

std::size_t Bisection::runs_to_finish(std::size_t suspects, double alpha) {
    constexpr std::size_t pairs_for_each_halving = 6;
    return 2 * (2 * PairedTest::pairs_to_settle(alpha) + pairs_for_each_halving * std::bit_width(suspects));
}

}  // namespace regress
