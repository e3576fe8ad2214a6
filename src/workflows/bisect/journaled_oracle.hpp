#pragma once

#include <cstddef>
#include <exception>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "measure/layouts.hpp"
#include "measure/sampler.hpp"
#include "search/oracle.hpp"
#include "workflows/bisect/resumable_journal.hpp"
#include "workflows/bisect/search_space.hpp"
#include "workflows/job/runner_factory.hpp"

namespace regress::bisect {

class OutOfBudget : public std::exception {
public:
    [[nodiscard]] const char* what() const noexcept override { return "the budget has ended"; }
};

// Builds and runs a space's points for one benchmark. What the journal holds already is not done again, and
// all else goes into it.
//
// - A point is untried, then usable or not. It can lose its use by a failed run, and never gets it back.
//   An end that fails ends the job instead.
// - A point that the journal knows has no runner until it must really run, so resuming builds nothing.
// - Every pair passes through the journal, and is handed out once. Pairs that were taken in advance
//   wait there, unseen, so they are still fresh for a confirmation.
// - So does every single run. Those whose side a coin chose wait apart from those that a search asked for.
// - Each pair is charged to the budget once: when this job runs it, or else when it is handed out.
class JournaledOracle {
public:
    // What the benchmarks of a job share. All of it outlives the oracle.
    struct Shared {
        const SearchSpace* space;
        search::PointPair ends;
        job::RunnerFactory* factory;
        ResumableJournal* journal;
        std::set<search::Point> at_hand;  // built for some benchmark, or cached
        std::map<search::Point, std::string> errors;
    };

    JournaledOracle(Shared& shared, const plan::Planned& planned);

    // Builds the ends, and finds out what is measured. The benchmark has no runners: `run` stands for
    // them.
    measure::Benchmark open();

    // The same where another oracle has found that out.
    void open_as(JournaledOracle& other);

    // For runs that the journal is not to keep. Both points are built. Throws Failure.
    std::array<measure::SideRunner*, 2> runners_of(search::PointPair points);

    // For a suite: a row is to be searched, so its values are kept even while another's are asked for.
    void keep_values_of(const measure::MetricSpec& spec);

    // The usual pairs that `run` has given for these points, unless they are the ends.
    [[nodiscard]] const std::vector<measure::SamplePair>& earlier(search::PointPair points) {
        return earlier_[points];
    }

    [[nodiscard]] search::BuildStatus status(search::Point point) const;
    [[nodiscard]] bool are_identical(search::PointPair points) const;
    // Whether most runs of either point did, and whether any did.
    [[nodiscard]] bool timed_out(search::PointPair points) const;
    [[nodiscard]] bool ever_timed_out(search::PointPair points) const;
    [[nodiscard]] search::Costs costs() const;

    void note_error(search::Point point, const std::string& error) { shared_->errors.emplace(point, error); }

    // Whether `build` would have work to do, rather than an answer at hand.
    [[nodiscard]] bool must_build(search::Point point) const;

    [[nodiscard]] std::size_t builds_at_once() const {
        return job().builder.builds_at_once(shared_->space->spec().sides.front().build);
    }
    void build_ahead(const std::vector<search::Point>& points);

    // Both throw OutOfBudget, and Failure if an end is at fault. `run` throws Unusable for any other point.
    bool build(search::Point point);
    measure::SamplePair run(search::PointPair points, std::optional<stats::LayoutDesign> layouts = {},
                            std::size_t number = 0);

    // Whether runs that are not paired can be compared: one machine makes them, each in a process of its own.
    [[nodiscard]] bool can_run_singly() const;
    [[nodiscard]] bool is_at_hand(search::Point point) const;

    // As those of search::Oracle. They throw as `run` does.
    struct Single {
        search::Point point;
        measure::Sample sample;
        bool is_cold;
    };
    Single run_alone(search::Point point);
    Single run_either(search::PointPair points);

    // What `work` gives, which may make runs of the ends. A job that goes on has it from the journal.
    Values once(const std::string& name, const std::function<Values()>& work);

    // The layout policy's two decisions, as the ends show them. Only the first call of each takes time.
    bool varies_layouts();
    const measure::CheckPlan& plan_check();
    [[nodiscard]] bool has_links();
    // What keeps either point from other layouts, so that it runs as built.
    std::optional<measure::Obstacle> layout_obstacle(search::PointPair points);

    // The pairs of two points, for a test of its own.
    std::shared_ptr<measure::PairSource> source_for(search::PointPair points);

private:
    struct Tried {
        search::Point point;
        plan::Side side;
        std::string name;  // in the journal
        std::string digest;
        bool is_usable = true;
        measure::SideRunner side_runner;
        std::size_t serial = 0;           // of the runner's build tree
        bool is_passing = false;          // that tree, in an incremental checkout
        std::optional<Values> first_run;  // of the isolation check, until a search has it

        std::size_t runs = 0;
        std::size_t timeouts = 0;
    };

    [[nodiscard]] job::JobContext& job() const { return shared_->factory->job(); }
    [[nodiscard]] bool is_end(search::Point point) const {
        return point == shared_->ends.a || point == shared_->ends.b;
    }
    std::optional<store::LoggedBuild> build_now(search::Point point, const Tried& tried);
    bool make_ready(Tried& tried, const Tried& other);
    void require_same_answers(search::PointPair points) const;
    void measure(search::PointPair points, const store::Journal::PairKey& key,
                 std::optional<stats::LayoutDesign> layouts, std::size_t number);
    void measure_single(search::PointPair points, const store::Journal::PairKey& key);
    std::optional<store::LoggedPair> take_single(Tried& a, Tried& b);
    store::LoggedPair blame(const Failure& failure, search::PointPair points);
    void log(const store::Journal::PairKey& key, const store::LoggedPair& pair);
    store::LoggedPair hand_out(const store::Journal::PairKey& key, search::PointPair points);
    [[nodiscard]] plan::Side side_for(search::Point point) const;

    Shared* shared_;
    const plan::Planned* planned_;
    std::string title_;
    bool began_in_pairs_;  // an earlier job, which this one goes on with
    std::unordered_map<search::Point, Tried> tried_;
    std::map<store::Journal::PairKey, std::size_t> paid_for_;  // pairs of this job that wait in the journal
    std::vector<measure::MetricSpec> specs_;
    std::map<search::PointPair, std::vector<measure::SamplePair>> earlier_;
    std::optional<bool> varies_layouts_;
    std::optional<measure::CheckPlan> check_plan_;
    search::Costs spent_;
    double builds_ = 0;
    double pairs_ = 0;
};

}  // namespace regress::bisect
