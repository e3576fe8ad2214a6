#pragma once

#include <cstddef>
#include <exception>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "measure/sampler.hpp"
#include "search/lab.hpp"
#include "workflows/bisect/notebook.hpp"
#include "workflows/bisect/space.hpp"
#include "workflows/job/stage.hpp"

namespace regress {

class OutOfBudget : public std::exception {
public:
    [[nodiscard]] const char* what() const noexcept override { return "the budget has ended"; }
};

// Builds and runs a space's points for one benchmark. What the journal holds already is not done again,
// and all else goes into it.
class Workshop {
public:
    // What the benchmarks of a job share. All of it outlives the workshop.
    struct Shared {
        const Space* space;
        Probe ends;
        Stage* stage;
        Sampler* sampler;
        Notebook* notebook;
        std::set<Point> at_hand;  // built for some benchmark, or cached
        std::map<Point, std::string> errors;
    };

    Workshop(Shared& shared, const Planned& planned);

    // Builds the ends, and finds out what is measured. The benchmark has no contenders: `run` stands for
    // them.
    Benchmark open();

    // For a suite: a row is to be searched, so its values are kept even while another's are asked for.
    void keep_values_of(const Gauge& gauge);

    // The pairs that `run` has given for this probe, unless it is the ends.
    [[nodiscard]] const std::vector<std::pair<Reading, Reading>>& earlier(Probe probe) {
        return earlier_[probe];
    }

    [[nodiscard]] Standing standing(Point point) const;
    [[nodiscard]] bool twins(Probe probe) const;
    [[nodiscard]] bool timed_out(Probe probe) const;
    [[nodiscard]] Costs costs() const;

    void note_error(Point point, const std::string& error) { shared_->errors.emplace(point, error); }

    // Whether `build` would have work to do, rather than an answer at hand.
    [[nodiscard]] bool must_build(Point point) const;

    [[nodiscard]] std::size_t builds_at_once() const { return shared_->stage->builder().builds_at_once(); }
    void build_ahead(const std::vector<Point>& points);

    // Both throw OutOfBudget, and Failure if an end is at fault. `run` throws Unusable for any other point.
    bool build(Point point);
    std::pair<Reading, Reading> run(Probe probe);

private:
    struct Tried {
        Side side;
        std::string name;  // in the journal
        std::string digest;
        bool is_usable = true;
        Contender contender;
        std::size_t serial = 0;  // of the contender's site
        bool timed_out = false;
    };

    [[nodiscard]] bool is_end(Point point) const {
        return point == shared_->ends.a || point == shared_->ends.b;
    }
    std::optional<LoggedBuild> build_now(Point point, const Tried& tried);
    bool make_ready(Tried& tried);
    void measure(Probe probe, const Journal::PairKey& key);
    [[nodiscard]] Side side_for(Point point) const;
    std::vector<LoggedPair> measure_at_once(Probe probe);
    std::optional<LoggedPair> measure_once(Tried& a, Tried& b);
    void stand_in_for_timeouts(LoggedPair& pair) const;

    Shared* shared_;
    const Planned* planned_;
    std::string title_;
    std::unordered_map<Point, Tried> tried_;
    std::map<Journal::PairKey, std::size_t> paid_for_;  // pairs of this job that wait in the journal
    std::vector<Gauge> gauges_;
    std::map<Probe, std::vector<std::pair<Reading, Reading>>> earlier_;
    Costs spent_;
    double builds_ = 0;
    double pairs_ = 0;
};

}  // namespace regress
