#include "workflows/bisect/journaled_oracle.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "measure/metrics.hpp"
#include "search/split.hpp"
#include "util/errors.hpp"

namespace regress {
namespace {

// A program that has run before gets this many more chances in a row.
constexpr int retries = 2;

// A build in an incremental checkout may soon be gone again, so pairs are taken in advance.
constexpr double least_pairs_in_advance = 12;
constexpr double most_pairs_in_advance = 60;

std::string name_in_journal(const SearchSpace& space, Point point, const Side& side) {
    return side.commit ? full_version_of(side) : space.candidate(point).id;
}

}  // namespace

JournaledOracle::JournaledOracle(Shared& shared, const Planned& planned)
    : shared_(&shared), planned_(&planned), title_(title_of(planned.id)) {}

Benchmark JournaledOracle::open() {
    const auto status_of = [&](Point point) { return status(point); };
    const bool starts_ahead = builds_at_once() > 1 && shared_->sampler->affords_new_side();
    const std::vector<Point> built_points =
        starts_ahead ? first_builds(shared_->space->path(), status_of, builds_at_once())
                     : std::vector{shared_->ends.a, shared_->ends.b};
    build_ahead(built_points);
    for (const Point point : built_points) build(point);
    std::vector<SideRunner*> ends;
    for (const Point end : {shared_->ends.a, shared_->ends.b}) {
        if (shared_->factory->reads_suites()) make_ready(tried_.at(end));
        ends.push_back(&tried_.at(end).side_runner);
    }
    Benchmark benchmark = shared_->factory->benchmark_for(*planned_, ends);
    specs_ = benchmark.specs;
    return benchmark;
}

void JournaledOracle::keep_values_of(const MetricSpec& spec) {
    shared_->factory->index_of(*planned_).welcome.insert(spec.key);
}

BuildStatus JournaledOracle::status(Point point) const {
    if (const auto found = tried_.find(point); found != tried_.end())
        return found->second.is_usable ? BuildStatus::built : BuildStatus::unusable;
    if (shared_->space->skipped.contains(point)) return BuildStatus::excluded;
    return shared_->at_hand.contains(point) ? BuildStatus::built : BuildStatus::unbuilt;
}

bool JournaledOracle::are_identical(PointPair points) const {
    const std::string& digest = tried_.at(points.a).digest;
    return !digest.empty() && digest == tried_.at(points.b).digest;
}

bool JournaledOracle::timed_out(PointPair points) const {
    const auto did = [&](Point point) { return tried_.contains(point) && tried_.at(point).timed_out; };
    return did(points.a) || did(points.b);
}

Costs JournaledOracle::costs() const {
    return {spent_.build / std::max(builds_, 1.0), spent_.pair / std::max(pairs_, 1.0)};
}

bool JournaledOracle::must_build(Point point) const {
    const SearchSpace& space = *shared_->space;
    return status(point) == BuildStatus::unbuilt &&
           !shared_->journal->journal().find_build(title_,
                                                   name_in_journal(space, point, space.side_of(point)));
}

Side JournaledOracle::side_for(Point point) const {
    Side side = shared_->space->side_of(point);
    side.is_named = is_end(point);
    side.may_time_out = true;
    return side;
}

void JournaledOracle::build_ahead(const std::vector<Point>& built_points) {
    if (builds_at_once() < 2 || !shared_->sampler->affords_new_side()) return;
    std::deque<Side> sides;
    std::vector<Build> builds;
    for (const Point point : built_points) {
        if (must_build(point))
            builds.push_back(shared_->factory->build_for(sides.emplace_back(side_for(point)), *planned_));
    }
    shared_->factory->builder().make_all(builds);
}

bool JournaledOracle::build(Point point) {
    if (tried_.contains(point) || status(point) == BuildStatus::excluded)
        return status(point) == BuildStatus::built;
    Tried tried{side_for(point)};
    tried.name = name_in_journal(*shared_->space, point, tried.side);
    std::optional<LoggedBuild> build = shared_->journal->journal().find_build(title_, tried.name);
    if (!build) build = build_now(point, tried);
    tried.is_usable = build.has_value();
    if (build) {
        tried.digest = build->digest;
        shared_->at_hand.insert(point);
        spent_.build += build->seconds;
        ++builds_;
    }
    return tried_.emplace(point, std::move(tried)).first->second.is_usable;
}

std::optional<LoggedBuild> JournaledOracle::build_now(Point point, const Tried& tried) {
    if (!is_end(point) && !shared_->sampler->affords_new_side()) throw OutOfBudget();
    RunnerFactory& factory = *shared_->factory;
    try {
        const BuildTree site = factory.builder().site_for(factory.build_for(tried.side, *planned_));
        LoggedBuild build{factory.digest_of(tried.side, *planned_, site), site.seconds};
        shared_->journal->journal().add_build(title_, tried.name, build);
        return build;
    } catch (const Failure& failure) {
        if (is_end(point)) throw;
        shared_->errors.emplace(point, failure.what());
        return std::nullopt;
    }
}

std::pair<Sample, Sample> JournaledOracle::run(PointPair points) {
    Tried& a = tried_.at(points.a);
    Tried& b = tried_.at(points.b);
    const Journal::PairKey key{title_, a.name, b.name};
    Journal& journal = shared_->journal->journal();
    if (!journal.holds_pair(key)) measure(points, key);
    const LoggedPair pair = journal.take_pair(key);
    if (std::size_t& paid = paid_for_[key]; paid > 0) {
        --paid;
    } else if (!shared_->sampler->charge(pair.runs, pair.seconds)) {
        throw OutOfBudget();
    }
    for (const auto& [point, run] : {std::pair(points.a, &pair.a), std::pair(points.b, &pair.b)}) {
        if (run->error.empty()) continue;
        tried_.at(point).is_usable = false;
        shared_->errors.emplace(point, run->error);
        throw Unusable(point);
    }
    a.timed_out = a.timed_out || pair.a.timed_out;
    b.timed_out = b.timed_out || pair.b.timed_out;
    spent_.pair += 2 * pair.seconds / static_cast<double>(std::max<std::size_t>(pair.runs, 2));
    ++pairs_;
    const auto sample = [](const LoggedRun& run, bool ran_first) {
        return Sample{
            .values = run.values, .counters = run.counters, .gaps = run.gaps, .ran_first = ran_first};
    };
    std::pair samples(sample(pair.a, pair.order == Order::a_first),
                      sample(pair.b, pair.order == Order::b_first));
    if (points != shared_->ends && specs_.size() > 1) earlier_[points].push_back(samples);
    return samples;
}

// True if an incremental checkout has been rebuilt for it since it last ran.
bool JournaledOracle::make_ready(Tried& tried) {
    RunnerFactory& factory = *shared_->factory;
    try {
        const BuildTree site = factory.builder().site_for(factory.build_for(tried.side, *planned_));
        if (site.serial == tried.serial) return false;
        tried.side_runner = factory.side_runner(tried.side, *planned_, site);
        tried.serial = site.serial;
        return site.is_passing;
    } catch (const Failure&) {
        tried.side_runner.failed = true;
        throw;
    }
}

void JournaledOracle::measure(PointPair points, const Journal::PairKey& key) {
    Tried& a = tried_.at(points.a);
    Tried& b = tried_.at(points.b);
    if (!shared_->sampler->affords_pair()) throw OutOfBudget();
    const auto log = [&](const LoggedPair& pair) {
        shared_->journal->add_pair(key, pair);
        ++paid_for_[key];
    };
    a.side_runner.failed = b.side_runner.failed = false;
    try {
        // One of the two may be all that keeps the other from being the next to go.
        const bool b_first =
            shared_->factory->builder().holds(shared_->factory->build_for(b.side, *planned_));
        const bool rebuilt = make_ready(b_first ? b : a);
        const bool in_advance = make_ready(b_first ? a : b) || rebuilt;
        const double worth_a_build = pairs_ > 0 ? costs().build / std::max(costs().pair, 1e-9) : 0;
        const double pairs =
            in_advance ? std::clamp(worth_a_build, least_pairs_in_advance, most_pairs_in_advance) : 1;
        while (paid_for_[key] < static_cast<std::size_t>(pairs)) {
            const std::vector<LoggedPair> taken = measure_at_once(points);
            if (taken.empty()) break;
            if (points == shared_->ends && pairs_ == 0 && taken.front().a.timed_out &&
                taken.front().b.timed_out)
                throw Failure("both ends were stopped at their time limit; raise --timeout");
            for (const LoggedPair& pair : taken) log(pair);
        }
    } catch (const Failure& failure) {
        if (is_end(a.side_runner.failed ? points.a : points.b)) throw;
        LoggedPair failed{.runs = 1};
        (a.side_runner.failed ? failed.a : failed.b).error = failure.what();
        log(failed);
    }
    if (paid_for_[key] == 0) throw OutOfBudget();
}

// A pair on each slot, in the order asked for. Those that the search does not take at once wait in the
// journal, unseen.
std::vector<LoggedPair> JournaledOracle::measure_at_once(PointPair points) {
    Tried& a = tried_.at(points.a);
    Tried& b = tried_.at(points.b);
    Sampler& sampler = *shared_->sampler;
    const std::size_t runs_before = sampler.runs();
    const double seconds_before = sampler.seconds();
    std::vector<std::optional<LoggedPair>> results(sampler.slots());
    bool a_failed = false;
    try {
        sampler.spread(results.size(), [&, has_failed = false](std::size_t index) mutable {
            try {
                results[index] = measure_once(a, b);
            } catch (const Failure&) {
                if (!std::exchange(has_failed, true)) a_failed = a.side_runner.failed;
                throw;
            }
        });
    } catch (const Failure&) {
        a.side_runner.failed = a_failed;
        throw;
    }
    std::vector<LoggedPair> pairs;
    for (const std::optional<LoggedPair>& result : results) {
        if (result) pairs.push_back(*result);
    }
    const std::size_t runs = sampler.runs() - runs_before;
    for (std::size_t index = 0; index < pairs.size(); ++index) {
        pairs[index].runs = (runs + index) / pairs.size();
        pairs[index].seconds = (sampler.seconds() - seconds_before) / static_cast<double>(pairs.size());
    }
    return pairs;
}

std::optional<LoggedPair> JournaledOracle::measure_once(Tried& a, Tried& b) {
    Sampler& sampler = *shared_->sampler;
    for (int failures = 0;; ++failures) {
        a.side_runner.failed = b.side_runner.failed = false;
        try {
            const auto samples = sampler.pair(a.side_runner, b.side_runner);
            if (!samples) return std::nullopt;
            const auto logged = [](const Sample& sample) {
                return LoggedRun{sample.values, sample.counters, sample.timed_out, sample.gaps};
            };
            LoggedPair pair{logged(samples->first), logged(samples->second)};
            pair.order = order_of(samples->first, samples->second);
            for (const MetricSpec& spec : specs_) {
                sampler.node_check().add(spec, fmt::format(", {} against {}", b.side.name, a.side.name),
                                         samples->first, samples->second);
            }
            stand_in_for_timeouts(pair);
            return pair;
        } catch (const Failure&) {
            if (failures == retries || (a.side_runner.failed ? a : b).side_runner.runs == 0) throw;
            sampler.note("A run that failed now and then was repeated.");
        }
    }
}

// A run that timed out has only its wall time. In all else it counts as worse by the same factor.
void JournaledOracle::stand_in_for_timeouts(LoggedPair& pair) const {
    if (!pair.a.timed_out && !pair.b.timed_out) return;
    LoggedRun& late = pair.a.timed_out ? pair.a : pair.b;
    LoggedRun& other = pair.a.timed_out ? pair.b : pair.a;
    const double limit = late.values.at(metrics::wall);
    const double factor = std::max(1.0, limit / other.values.at(metrics::wall));
    for (const MetricSpec& spec : specs_) {
        const std::string& key = spec.key;
        if (other.timed_out) other.values.try_emplace(key, limit);
        if (!other.values.contains(key)) continue;
        const double known = other.values[key];
        late.values.try_emplace(key, spec.metric.better == Better::lower ? known * factor : known / factor);
    }
}

}  // namespace regress
