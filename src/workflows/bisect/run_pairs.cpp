#include "workflows/bisect/run_pairs.hpp"

#include <algorithm>

#include "results/metrics.hpp"
#include "results/note_kinds.hpp"
#include "util/errors.hpp"

namespace regress::bisect {
namespace {

// A program that has run before gets this many more chances in a row.
constexpr int retries = 2;

// A run that timed out has only its wall time. In all else it counts as worse by the same factor.
void stand_in_for_timeouts(store::LoggedPair& pair, const std::vector<measure::MetricSpec>& specs) {
    if (!pair.a.timed_out && !pair.b.timed_out) return;
    store::LoggedRun& late = pair.a.timed_out ? pair.a : pair.b;
    store::LoggedRun& other = pair.a.timed_out ? pair.b : pair.a;
    const double limit = late.values.at(metrics::wall);
    const double factor = std::max(1.0, limit / other.values.at(metrics::wall));
    for (const measure::MetricSpec& spec : specs) {
        const std::string& key = spec.key;
        if (other.timed_out) other.values.try_emplace(key, limit);
        if (!other.values.contains(key)) continue;
        const double known = other.values[key];
        late.values.try_emplace(key, spec.metric.better == Better::lower ? known * factor : known / factor);
    }
}

store::LoggedRun logged(const measure::Sample& sample) {
    return {sample.values, sample.counters, sample.timed_out, sample.gaps};
}

template <typename Take>
auto with_retries(const measure::SideRunner& a, const measure::SideRunner& b, measure::Sampler& sampler,
                  Take take) {
    for (int failures = 0;; ++failures) {
        try {
            return take();
        } catch (const Failure& failure) {
            if (failures == retries || (failure.side == a.number ? a : b).runs == 0) throw;
            sampler.notes.add(note::run_repeated());
        }
    }
}

std::optional<store::LoggedPair> run_pair(measure::SideRunner& a, measure::SideRunner& b,
                                          const std::string& label,
                                          const std::vector<measure::MetricSpec>& specs,
                                          measure::Sampler& sampler) {
    const auto samples = with_retries(a, b, sampler, [&] { return sampler.pair(a, b); });
    if (!samples) return std::nullopt;
    store::LoggedPair pair{logged(samples->first), logged(samples->second)};
    pair.order = measure::order_of(samples->first, samples->second);
    for (const measure::MetricSpec& spec : specs)
        sampler.node_check().add(spec, label, samples->first, samples->second);
    stand_in_for_timeouts(pair, specs);
    return pair;
}

}  // namespace

std::optional<store::LoggedRun> run_single(measure::SideRunner& side, const measure::SideRunner& other,
                                           measure::Sampler& sampler) {
    const auto sample = with_retries(side, side, sampler, [&] { return sampler.lone(side, other); });
    return sample ? std::optional(logged(*sample)) : std::nullopt;
}

std::vector<store::LoggedPair> run_pairs(measure::SideRunner& a, measure::SideRunner& b,
                                         const std::string& label,
                                         const std::vector<measure::MetricSpec>& specs,
                                         measure::Sampler& sampler) {
    const std::size_t runs_before = sampler.budget().runs();
    const double seconds_before = sampler.budget().seconds();
    // A layout takes the place of the build's own files, so only one slot can run it.
    std::vector<std::optional<store::LoggedPair>> results(a.substitutes.empty() ? sampler.slots() : 1);
    sampler.spread(results.size(),
                   [&](std::size_t index) { results[index] = run_pair(a, b, label, specs, sampler); });
    std::vector<store::LoggedPair> pairs;
    for (const std::optional<store::LoggedPair>& result : results) {
        if (result) pairs.push_back(*result);
    }
    const std::size_t runs = sampler.budget().runs() - runs_before;
    for (std::size_t index = 0; index < pairs.size(); ++index) {
        pairs[index].runs = (runs + index) / pairs.size();
        pairs[index].seconds =
            (sampler.budget().seconds() - seconds_before) / static_cast<double>(pairs.size());
    }
    return pairs;
}

}  // namespace regress::bisect
