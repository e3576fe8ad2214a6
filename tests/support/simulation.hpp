// Simulated machines and whole simulated jobs, for the tests and for bench/.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <filesystem>
#include <set>
#include "search/culprit_search.hpp"
#include "search/graph.hpp"
#include "search/single_run_search.hpp"
#include "stats/paired_test.hpp"
#include "stats/random.hpp"

namespace regress::simulation {

// Gives the sample of the next run, for a program that is `factor` times as slow as the reference.
using Machine = std::function<double(double factor)>;

struct Noise {
    std::string name;
    std::function<Machine(std::uint64_t seed)> start;
};

// Quiet, heavy tails, two modes, drift, a period of two runs, and a coarse clock.
const std::vector<Noise>& noises();
const Noise& noise_named(const std::string& name);

// From a file of successive timings of one program, one on each line.
Noise replay(const std::filesystem::path& file);

double normal(stats::Random& random);

// B is slower by `effect` in `share` of its runs.
struct Planted {
    double effect = 0;
    double share = 1;
    double spread = 0;  // a standard deviation that B has and A lacks
};

// Tosses coins until the test settles or has the runs of `most_pairs`.
stats::PairedTest compare(const Machine& machine, Planted planted, const stats::TestParams& test_params,
                          std::size_t most_pairs, stats::Random& random);

struct History {
    search::Graph graph;  // its last node is the bad end
    std::vector<std::pair<search::Node, Planted>> steps;
    std::vector<search::Node> broken;    // these do not build
    double layout = 0.002;               // the standard deviation of each commit's own lasting change
    std::vector<search::Node> crashing;  // these build, but do not run
    search::Node good = 0;
    std::vector<search::Node> favoured;
    std::function<std::size_t(search::Node)> artifact;  // what tells builds apart, if anything does
    search::Costs costs{.build = 20, .pair = 1};
    std::size_t nodes = 1;  // each builds, or runs a pair, beside the others
    search::Effort effort = search::Effort::bounded;
    double cold_start = 0;         // how much slower each commit's first run is
    std::size_t runs_a_build = 0;  // that the machine moves on by meanwhile
};

// Branches of seven commits, each forked up to three merges back. Every eighth node is a merge.
search::Graph merged_branches(std::size_t branches, stats::Random& random);

// A history's commits as programs on a machine.
class Programs : public search::Oracle {
public:
    // Runs past `most_runs` throw std::out_of_range.
    Programs(const History& history, Machine machine, std::size_t most_runs, stats::Random& random);

    [[nodiscard]] search::BuildStatus status(search::Point point) const override;
    bool build(search::Point point) override;
    stats::Pair run(search::PointPair points, search::Freshness freshness) override;
    search::SingleRun run_alone(search::Point point) override;
    search::SingleRun run_either(search::PointPair points) override;
    [[nodiscard]] bool are_identical(search::PointPair points) const override;
    [[nodiscard]] search::Costs costs() const override {
        return {history_->costs.build, history_->costs.pair / static_cast<double>(history_->nodes)};
    }
    [[nodiscard]] std::size_t builds_at_once() const override { return history_->nodes; }
    void build_ahead(const std::vector<search::Point>& points) override;

    // Compares two points with the default threshold and alpha. Absent unless they differ, or if
    // `is_answered` says so of the pairs so far.
    std::optional<search::EndsComparison> compare_ends(
        search::PointPair points,
        const std::function<bool(std::span<const stats::Pair>)>& is_answered = [](auto) { return false; });

    [[nodiscard]] std::size_t runs() const { return runs_; }
    [[nodiscard]] std::size_t builds() const { return statuses_.size(); }

    [[nodiscard]] double seconds() const { return seconds_; }

protected:
    // How many times as slow as the reference this run of the point is.
    virtual double factor(search::Point point);

private:
    void start_run(search::Point point);
    void warm_up(search::PointPair points);

    const History* history_;
    Machine machine_;
    std::size_t most_runs_;
    stats::Random* random_;
    std::map<search::Point, search::BuildStatus> statuses_;
    std::map<search::Point, std::pair<double, std::vector<Planted>>>
        programs_;  // each one's layout and steps
    std::set<search::Point> warm_;
    std::size_t runs_ = 0;
    double seconds_ = 0;
    std::map<search::PointPair, std::size_t> pairs_ahead_;  // that other nodes ran meanwhile
};

struct Blame {
    std::vector<std::vector<search::Node>> blamed;  // the candidates of each cause, oldest first
    std::vector<double> ratios;                     // of each cause
    std::vector<Interval> intervals;
    double residual = 1;  // the ends' ratio over those of the causes
    double overlooked = 0;
    bool gradual = false;
    bool trusted_identical_builds = true;
    std::size_t runs = 0;
    std::size_t builds = 0;
    double seconds = 0;
};

// Checks the ends, then searches, with the default threshold and alpha.
Blame bisect(const Machine& machine, const History& history, std::size_t most_runs, stats::Random& random);

}  // namespace regress::simulation
