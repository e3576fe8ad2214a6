#include "workflows/bisect/journaled_oracle.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include <utility>
#include "git/digest.hpp"
#include "layout/link_record.hpp"
#include "search/split.hpp"
#include "shell/secrets.hpp"
#include "workflows/bisect/run_pairs.hpp"
#include "workflows/job/benchmark_rows.hpp"
#include "workflows/job/isolated_runner.hpp"

namespace regress::bisect {
namespace {

// A build in an incremental checkout may soon be gone again, so pairs are taken in advance.
constexpr double least_pairs_in_advance = 12;
constexpr double most_pairs_in_advance = 60;

constexpr const char* alone_in_journal = " alone";
constexpr const char* once_in_journal = " once";
constexpr const char* either_in_journal = " by coin";

std::string name_in_journal(const SearchSpace& space, search::Point point, const plan::Side& side) {
    return side.commit || side.packages ? plan::full_version_of(side)
                                        : shell::with_secrets_masked(space.candidate(point).id);
}

// Pairs of different designs must not stand in for each other.
std::string ending_in_journal(std::optional<stats::LayoutDesign> layouts) {
    if (!layouts) return "";
    return layouts->layouts == 0 ? " over layouts"
                                 : fmt::format(" over layouts of {} pairs", layouts->pairs_each);
}

// Equal where the same command runs on the same build. Empty if that is unknown.
std::string digest_of(const plan::Side& side, const plan::Planned& planned,
                      const settings::Definition& definition, const std::string& of_the_build) {
    if (of_the_build.empty()) return "";
    git::Digest digest;
    digest.add(of_the_build).add(plan::subject_of(side, planned));
    for (const std::string& word : definition.only({settings::Role::workload}).as_flags())
        digest.add(shell::fill_text(word, side.values));
    return digest.text();
}

measure::Sample sample_of(const store::LoggedRun& run, bool ran_first) {
    return {.values = run.values,
            .counters = run.counters,
            .gaps = run.gaps,
            .timed_out = run.timed_out,
            .ran_first = ran_first};
}

bool began_in_pairs(const store::Journal& journal, const std::string& title) {
    return journal.keys_under(title + alone_in_journal) == 0 &&
           journal.keys_under(title) + journal.keys_under(title + ending_in_journal(stats::LayoutDesign())) >
               1;
}

class JournaledPairs : public measure::PairSource {
public:
    JournaledPairs(JournaledOracle& oracle, search::PointPair points) : oracle_(&oracle), points_(points) {}

    bool varies_layouts() override { return oracle_->varies_layouts(); }
    const measure::CheckPlan& plan_check() override { return oracle_->plan_check(); }
    std::optional<measure::SamplePair> pair(std::optional<stats::LayoutDesign> design,
                                            std::size_t number) override {
        return oracle_->run(points_, design, number);
    }

private:
    JournaledOracle* oracle_;
    search::PointPair points_;
};

}  // namespace

std::shared_ptr<measure::PairSource> JournaledOracle::source_for(search::PointPair points) {
    return std::make_shared<JournaledPairs>(*this, points);
}

JournaledOracle::JournaledOracle(Shared& shared, const plan::Planned& planned)
    : shared_(&shared),
      planned_(&planned),
      title_(shell::with_secrets_masked(title_of(planned.id)) +
             (planned.kind == plan::Subject::build ? " (build)" : "")),
      began_in_pairs_(began_in_pairs(shared.journal->journal(), title_)) {}

measure::Benchmark JournaledOracle::open() {
    const auto status_of = [&](search::Point point) { return status(point); };
    const bool starts_ahead = builds_at_once() > 1 && job().sampler.affords_new_side();
    const std::vector<search::Point> points =
        starts_ahead ? search::first_builds(shared_->space->path(), status_of, builds_at_once())
                     : std::vector{shared_->ends.a, shared_->ends.b};
    build_ahead(points);
    for (const search::Point point : points) build(point);
    std::vector<measure::SideRunner*> ends;
    for (const search::Point end : {shared_->ends.a, shared_->ends.b}) {
        if (shared_->factory->spec().rows.harness) make_ready(tried_.at(end), tried_.at(shared_->ends.a));
        ends.push_back(&tried_.at(end).side_runner);
    }
    measure::Benchmark benchmark = job::rows_for(*planned_, ends, *shared_->factory);
    measure::SuiteIndex::require_any(benchmark.specs, benchmark.unmeasured);
    specs_ = benchmark.specs;
    return benchmark;
}

void JournaledOracle::open_as(JournaledOracle& other) {
    specs_ = other.specs_;
    varies_layouts_ = other.varies_layouts();
    for (const search::Point end : {shared_->ends.a, shared_->ends.b}) build(end);
}

std::array<measure::SideRunner*, 2> JournaledOracle::runners_of(search::PointPair points) {
    Tried& a = tried_.at(points.a);
    Tried& b = tried_.at(points.b);
    make_ready(a, b);
    make_ready(b, a);
    make_ready(a, b);  // B's first run may have written what A uses
    return {&a.side_runner, &b.side_runner};
}

void JournaledOracle::keep_values_of(const measure::MetricSpec& spec) {
    shared_->factory->index_of(*planned_).welcome.insert(spec.key);
}

search::BuildStatus JournaledOracle::status(search::Point point) const {
    if (const auto found = tried_.find(point); found != tried_.end())
        return found->second.is_usable ? search::BuildStatus::built : search::BuildStatus::unusable;
    if (shared_->space->skipped.contains(point)) return search::BuildStatus::excluded;
    return shared_->at_hand.contains(point) ? search::BuildStatus::built : search::BuildStatus::unbuilt;
}

bool JournaledOracle::are_identical(search::PointPair points) const {
    const std::string& digest = tried_.at(points.a).digest;
    return !digest.empty() && digest == tried_.at(points.b).digest;
}

bool JournaledOracle::timed_out(search::PointPair points) const {
    const auto did = [&](search::Point point) {
        return tried_.contains(point) && 2 * tried_.at(point).timeouts > tried_.at(point).runs;
    };
    return did(points.a) || did(points.b);
}

bool JournaledOracle::ever_timed_out(search::PointPair points) const {
    const auto did = [&](search::Point point) {
        return tried_.contains(point) && tried_.at(point).timeouts > 0;
    };
    return did(points.a) || did(points.b);
}

search::Costs JournaledOracle::costs() const {
    return {spent_.build / std::max(builds_, 1.0), spent_.pair / std::max(pairs_, 1.0)};
}

bool JournaledOracle::must_build(search::Point point) const {
    const SearchSpace& space = *shared_->space;
    return status(point) == search::BuildStatus::unbuilt &&
           !shared_->journal->journal().find_build(title_,
                                                   name_in_journal(space, point, space.side_of(point)));
}

plan::Side JournaledOracle::side_for(search::Point point) const {
    plan::Side side = shared_->space->side_of(point);
    side.is_named = is_end(point);
    side.may_time_out = true;
    return side;
}

void JournaledOracle::build_ahead(const std::vector<search::Point>& points) {
    if (builds_at_once() < 2 || !job().sampler.affords_new_side()) return;
    std::deque<plan::Side> sides;
    std::vector<build::Build> builds;
    for (const search::Point point : points) {
        if (must_build(point))
            builds.push_back(build::build_for(sides.emplace_back(side_for(point)), *planned_));
    }
    job().builder.make_all(builds);
}

bool JournaledOracle::build(search::Point point) {
    if (tried_.contains(point) || status(point) == search::BuildStatus::excluded)
        return status(point) == search::BuildStatus::built;
    Tried tried{point, side_for(point)};
    tried.name = name_in_journal(*shared_->space, point, tried.side);
    std::optional<store::LoggedBuild> build = shared_->journal->journal().find_build(title_, tried.name);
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

std::optional<store::LoggedBuild> JournaledOracle::build_now(search::Point point, const Tried& tried) {
    if (!is_end(point) && !job().sampler.affords_new_side()) throw OutOfBudget();
    try {
        const build::BuildTree tree = job().tree_of(tried.side, *planned_);
        store::LoggedBuild build{digest_of(tried.side, *planned_, shared_->space->spec().definition,
                                           shared_->space->digest_of(point, tree)),
                                 tree.seconds};
        shared_->journal->journal().add_build(title_, tried.name, build);
        return build;
    } catch (const Failure& failure) {
        if (is_end(point)) throw;
        shared_->errors.emplace(point, failure.what());
        return std::nullopt;
    }
}

store::LoggedPair JournaledOracle::hand_out(const store::Journal::PairKey& key, search::PointPair points) {
    store::LoggedPair pair = shared_->journal->journal().take_pair(key);
    if (std::size_t& paid = paid_for_[key]; paid > 0) {
        --paid;
    } else if (!job().sampler.charge(pair.runs, pair.seconds)) {
        throw OutOfBudget();
    }
    for (const auto& [point, run] : {std::pair(points.a, &pair.a), std::pair(points.b, &pair.b)}) {
        Tried& tried = tried_.at(point);
        if (!run->error.empty()) {
            tried.is_usable = false;
            shared_->errors.emplace(point, run->error);
            throw search::Unusable(point);
        }
        tried.runs += run->values.empty() ? 0 : 1;
        tried.timeouts += run->timed_out ? 1 : 0;
    }
    if (pair.seconds > 0) {
        spent_.pair += 2 * pair.seconds / static_cast<double>(std::max<std::size_t>(pair.runs, 1));
        ++pairs_;
    }
    return pair;
}

measure::SamplePair JournaledOracle::run(search::PointPair points, std::optional<stats::LayoutDesign> layouts,
                                         std::size_t number) {
    const store::Journal::PairKey key{title_ + ending_in_journal(layouts), tried_.at(points.a).name,
                                      tried_.at(points.b).name};
    if (!shared_->journal->journal().holds_pair(key)) measure(points, key, layouts, number);
    const store::LoggedPair pair = hand_out(key, points);
    std::pair samples(sample_of(pair.a, pair.order == stats::Order::a_first),
                      sample_of(pair.b, pair.order == stats::Order::b_first));
    if (layouts.has_value() == varies_layouts() && layouts.value_or(stats::LayoutDesign()).layouts == 0 &&
        points != shared_->ends && specs_.size() > 1)
        earlier_[points].push_back(samples);
    return samples;
}

bool JournaledOracle::can_run_singly() const {
    return !began_in_pairs_ && job().sampler.runs_one_at_a_time() && !shared_->space->spec().is_sliced &&
           !planned_->is_variant();
}

bool JournaledOracle::is_at_hand(search::Point point) const {
    const Tried& tried = tried_.at(point);
    return !tried.is_passing || job().builder.holds(build::build_for(tried.side, *planned_));
}

JournaledOracle::Single JournaledOracle::run_alone(search::Point point) {
    const store::Journal::PairKey key{title_ + alone_in_journal, tried_.at(point).name, ""};
    if (!shared_->journal->journal().holds_pair(key)) measure_single({point, point}, key);
    const store::LoggedPair pair = hand_out(key, {point, point});
    const bool is_cold = pair.order == stats::Order::a_first;
    return {point, sample_of(is_cold ? pair.a : pair.b, false), is_cold};
}

JournaledOracle::Single JournaledOracle::run_either(search::PointPair points) {
    const store::Journal::PairKey key{title_ + either_in_journal, tried_.at(points.a).name,
                                      tried_.at(points.b).name};
    if (!shared_->journal->journal().holds_pair(key)) measure_single(points, key);
    const store::LoggedPair pair = hand_out(key, points);
    const bool is_a = pair.order == stats::Order::a_first;
    return {is_a ? points.a : points.b, sample_of(is_a ? pair.a : pair.b, false), false};
}

Values JournaledOracle::once(const std::string& name, const std::function<Values()>& work) {
    if (began_in_pairs_ && shared_->journal->journal().keys_under(title_ + once_in_journal) == 0) return {};
    const store::Journal::PairKey key{title_ + once_in_journal, name, ""};
    if (!shared_->journal->journal().holds_pair(key)) {
        const std::size_t runs_before = job().sampler.budget().runs();
        store::LoggedPair pair{.a = {.counters = work()}};
        pair.runs = job().sampler.budget().runs() - runs_before;
        log(key, pair);
    }
    return hand_out(key, shared_->ends).a.counters;
}

// True if an incremental checkout has been rebuilt for it since it last ran.
bool JournaledOracle::make_ready(Tried& tried, const Tried& other) {
    try {
        const build::BuildTree tree = job().tree_of(tried.side, *planned_);
        job::RunnerFactory& factory = *shared_->factory;
        const bool is_new = tree.serial != tried.serial;
        if (is_new) {
            tried.side_runner =
                job::isolated_runner(factory, tried.side, *planned_, tree, &other.side_runner);
            tried.first_run =
                tried.side_runner.files ? std::optional(tried.side_runner.latest) : std::nullopt;
        } else {
            job::keep_isolated(tried.side_runner, factory, tried.side, *planned_, tree);
        }
        tried.side_runner.number = tried.point;

        tried.serial = tree.serial;
        tried.is_passing = tree.is_passing;
        return is_new && tree.is_passing;
    } catch (Failure& failure) {
        failure.side = tried.point;
        throw;
    }
}

bool JournaledOracle::has_links() {
    return !layout::code_digests_in(job().tree_of(tried_.at(shared_->ends.b).side, *planned_).links).empty();
}

// A job that goes on keeps the way in which it began.
bool JournaledOracle::varies_layouts() {
    if (varies_layouts_) return *varies_layouts_;
    const auto began = [&](std::optional<stats::LayoutDesign> design) {
        return shared_->journal->journal().holds_pair({title_ + ending_in_journal(design),
                                                       tried_.at(shared_->ends.a).name,
                                                       tried_.at(shared_->ends.b).name});
    };
    if (began({}) || began(stats::LayoutDesign())) return *(varies_layouts_ = !began({}));
    if (!has_links()) return *(varies_layouts_ = false);
    const auto [good, bad] = runners_of(shared_->ends);
    return *(varies_layouts_ = measure::can_vary_layouts(specs_, *good, *bad, job().sampler));
}

const measure::CheckPlan& JournaledOracle::plan_check() {
    if (check_plan_) return *check_plan_;
    const auto [good, bad] = runners_of(shared_->ends);
    return check_plan_.emplace(measure::plan_check(specs_, *good, *bad));
}

std::optional<measure::Obstacle> JournaledOracle::layout_obstacle(search::PointPair points) {
    for (measure::SideRunner* side : runners_of(points)) {
        if (const auto& obstacle = side->layouts->survey(*side).obstacle) return obstacle;
    }
    return std::nullopt;
}

// A job that goes on may not have run the good end again. The pair's other side then stands for it.
void JournaledOracle::require_same_answers(search::PointPair points) const {
    if (!shared_->space->spec().rows.same_output) return;
    const auto answers_of = [&](search::Point point) { return tried_.at(point).side_runner.answers; };
    const std::vector<measure::Answer> good =
        answers_of(answers_of(shared_->ends.a).empty() ? points.a : shared_->ends.a);
    for (const search::Point point : {points.a, points.b}) {
        const auto differs = [&](const measure::Answer& each) { return !agree(good.front(), each); };
        if (good.empty() || std::ranges::none_of(answers_of(point), differs)) continue;
        throw Failure(
            tried_.at(point).side.name + " gave another output than the good end, which same_output forbids",
            point);
    }
}

void JournaledOracle::measure(search::PointPair points, const store::Journal::PairKey& key,
                              std::optional<stats::LayoutDesign> layouts, std::size_t number) {
    Tried& a = tried_.at(points.a);
    Tried& b = tried_.at(points.b);
    if (!job().sampler.budget().affords(2)) throw OutOfBudget();
    std::size_t first_runs = 0;  // of the isolation check, which the next pair accounts for
    try {
        // One of the two may be all that keeps the other from being the next to go.
        const bool b_first = job().builder.holds(build::build_for(b.side, *planned_));
        const std::size_t runs_before = job().sampler.budget().runs();
        const bool rebuilt = b_first ? make_ready(b, a) : make_ready(a, b);
        const bool in_advance = (b_first ? make_ready(a, b) : make_ready(b, a)) || rebuilt;
        if (layouts && layout_obstacle(points)) layouts.reset();
        first_runs = job().sampler.budget().runs() - runs_before;
        a.first_run.reset();
        b.first_run.reset();
        const double worth_a_build = pairs_ > 0 ? costs().build / std::max(costs().pair, 1e-9) : 0;
        const double pairs =
            in_advance ? std::clamp(worth_a_build, least_pairs_in_advance, most_pairs_in_advance) : 1;
        while (paid_for_[key] < static_cast<std::size_t>(pairs)) {
            // Those that the search does not take at once wait in the journal, unseen.
            const measure::LayoutScope scope(a.side_runner, b.side_runner, layouts, number + paid_for_[key],
                                             job().sampler);
            std::vector<store::LoggedPair> taken =
                run_pairs(a.side_runner, b.side_runner,
                          fmt::format(", {} against {}", b.side.name, a.side.name), specs_, job().sampler);
            if (taken.empty()) break;
            require_same_answers(points);
            if (points == shared_->ends && a.runs == a.timeouts && b.runs == b.timeouts &&
                taken.front().a.timed_out && taken.front().b.timed_out)
                throw Failure("both ends were stopped at their time limit; raise --timeout");
            taken.front().runs += std::exchange(first_runs, 0);
            for (const store::LoggedPair& pair : taken) log(key, pair);
        }
    } catch (const Failure& failure) {
        store::LoggedPair failed = blame(failure, points);
        failed.runs += first_runs;
        log(key, failed);
    }
    if (paid_for_[key] == 0) throw OutOfBudget();
}

// A point alone is stored as A while it is cold, and then as B. Absent if the budget has ended.
std::optional<store::LoggedPair> JournaledOracle::take_single(Tried& a, Tried& b) {
    measure::Sampler& sampler = job().sampler;
    const bool is_alone = &a == &b;
    // All runs must have as many cores, so an end that uses several decides.
    const Tried& good = tried_.at(shared_->ends.a);
    const Tried& other = good.side_runner.several_cores || &b == &tried_.at(shared_->ends.b)
                             ? good
                             : tried_.at(shared_->ends.b);
    if (!is_alone && job().builder.holds(build::build_for(b.side, *planned_))) make_ready(b, other);
    make_ready(a, other);
    make_ready(b, other);
    if (const std::optional<Values> first = std::exchange(a.first_run, std::nullopt); first && is_alone)
        return store::LoggedPair{.a = {*first}, .order = stats::Order::a_first};
    b.first_run.reset();
    for (Tried* each : {&a, &b}) {
        while (!is_alone && !sampler.is_warm(each->side_runner)) {
            if (!run_single(each->side_runner, other.side_runner, sampler)) return std::nullopt;
        }
    }
    const bool is_warm = sampler.is_warm(a.side_runner);
    const bool varies = is_warm && varies_layouts() && !layout_obstacle({a.point, b.point});
    // The coin comes last, so that nothing before the run depends on it but the layout that is drawn for it.
    const bool heads = sampler.toss_coin();
    const bool is_b = is_alone ? is_warm : heads;
    measure::SideRunner& chosen = (is_b ? b : a).side_runner;
    const measure::LayoutScope scope(
        chosen, chosen, varies ? std::optional(stats::LayoutDesign()) : std::nullopt, 0, sampler);
    const measure::SideRunner& beside =
        is_alone || other.side_runner.several_cores ? other.side_runner : (is_b ? a : b).side_runner;
    std::optional<store::LoggedRun> run = run_single(chosen, beside, sampler);
    if (!run) return std::nullopt;
    store::LoggedPair pair{.order = is_b ? stats::Order::b_first : stats::Order::a_first};
    (is_b ? pair.b : pair.a) = std::move(*run);
    return pair;
}

void JournaledOracle::measure_single(search::PointPair points, const store::Journal::PairKey& key) {
    const measure::BudgetMeter before = job().sampler.budget();
    if (!before.affords(1)) throw OutOfBudget();
    std::optional<store::LoggedPair> pair;
    try {
        pair = take_single(tried_.at(points.a), tried_.at(points.b));
        require_same_answers(points);
    } catch (const Failure& failure) {
        pair = blame(failure, points);
    }
    if (!pair) throw OutOfBudget();
    pair->runs = job().sampler.budget().runs() - before.runs();
    pair->seconds = job().sampler.budget().seconds() - before.seconds();
    log(key, *pair);
}

void JournaledOracle::log(const store::Journal::PairKey& key, const store::LoggedPair& pair) {
    shared_->journal->add_pair(key, pair);
    ++paid_for_[key];
}

// The failure that is being handled, for the journal. It is thrown on if an end is at fault.
store::LoggedPair JournaledOracle::blame(const Failure& failure, search::PointPair points) {
    const search::Point at_fault = failure.side.value_or(points.b);
    if (is_end(at_fault)) throw;
    // The next job may have better luck, so the journal does not hear of it.
    if (dynamic_cast<const TransientFailure*>(&failure) != nullptr) {
        tried_.at(at_fault).is_usable = false;
        shared_->errors.emplace(at_fault, failure.what());
        throw search::Unusable(at_fault);
    }
    store::LoggedPair failed{.runs = 1};
    (at_fault == points.a ? failed.a : failed.b).error = failure.what();
    return failed;
}

}  // namespace regress::bisect
