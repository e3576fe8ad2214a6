#include "search/bisection.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <utility>

#include "search/levels.hpp"
#include "stats/log_ratio.hpp"
#include "stats/summary.hpp"

namespace regress {
namespace {

// A build costs far more than a pair, so the belief must be this sure of a group before it is split.
constexpr double sure_enough_to_build = 0.95;
constexpr double sure_enough_to_try = 0.9;
constexpr double too_doubtful_to_go_on = 0.1;

// A change that is spread over many commits has no culprit: these end the search for one.
constexpr std::size_t most_trials = 8;
constexpr std::size_t most_builds_for_each_halving = 4;

}  // namespace

Bisection::Target Bisection::target_for(const Ends& ends, double threshold) {
    const double sign = ends.finding.change == Change::up ? 1 : -1;
    std::vector<double> changes;
    changes.reserve(ends.good.size());
    for (std::size_t i = 0; i < ends.good.size(); ++i)
        changes.push_back(sign * log_ratio(ends.good[i], ends.bad[i]));
    const double least = std::max(std::log1p(threshold), 1e-9);
    const double typical =
        std::max(least, ends.finding.ratio ? sign * log_ratio(1, *ends.finding.ratio) : median(changes));

    const auto far_ahead =
        std::ranges::count_if(changes, [&](double change) { return change > 3 * typical; });
    const auto far_behind =
        std::ranges::count_if(changes, [&](double change) { return change < -3 * typical; });
    if (ends.finding.some_runs_only || far_ahead >= 3 * far_behind + 6) {
        // The change is in the stalls, so they must not be written off as outliers.
        const double average = std::max(least, mean(changes));
        return {sign * average / 2, average};
    }
    // No single pair may be decisive, however quiet the machine.
    return {sign * typical, typical / 5};
}

Bisection::Bisection(Graph graph, const Ends& ends, double threshold, double alpha, std::uint64_t seed)
    : graph_(std::move(graph)),
      margin_(threshold / 2),  // code layout alone moves every commit a little
      alpha_left_(alpha),
      direction_(ends.finding.change),
      target_(target_for(ends, threshold)),
      random_(seed),
      noise_(std::abs(target_.effect)),
      states_(graph_.size(), State::untried),
      belief_(graph_, {Graph::good, graph_.bad()}, target_.effect) {
    states_.front() = states_.back() = State::built;
    for (std::size_t i = 0; i < ends.good.size(); ++i)
        observe({Graph::good, graph_.bad()}, ends.good[i], ends.bad[i]);
}

Step Bisection::next() {
    if (confirmed()) return {};
    if (confirmation_) {
        const bool doubted = belief_.probability_around(confirmation_->probe.b) < too_doubtful_to_go_on;
        if (!doubted && !confirmation_->test.settled()) {
            return {.kind = Step::Kind::measure, .probe = confirmation_->probe};
        }
        confirmation_.reset();
    }
    const Group& group = belief_.likeliest();
    if (group.probability >= sure_enough_to_try) {
        const std::optional<Node> split = best_split(group);
        if (!split) return put_on_trial(group);
        if (group.probability >= sure_enough_to_build) return build(*split);
    }
    return {.kind = Step::Kind::measure, .probe = belief_.best_probe()};
}

Step Bisection::build(Node node) const {
    const auto built = static_cast<std::size_t>(std::ranges::count(states_, State::built));
    if (built >= most_builds_for_each_halving * (std::bit_width(graph_.size()) + 1)) return {};
    return {.kind = Step::Kind::build, .node = node};
}

Step Bisection::put_on_trial(const Group& group) {
    const Node suspect = group.nodes.back();
    if (trials_ == most_trials || states_[suspect] == State::unusable) return {};
    const Probe probe{usable_parent(suspect), suspect};
    for (const Node node : {probe.a, probe.b}) {
        if (states_[node] == State::untried) return build(node);
    }
    // Only a change in the ends' direction convicts, so a test at alpha spends half of it.
    const Criteria criteria{
        .threshold = margin_, .alpha = alpha_left_, .margin = margin_, .aim = std::abs(target_.effect) * 0.6};
    alpha_left_ /= 2;
    ++trials_;
    confirmation_.emplace(Confirmation{group.nodes, probe, PairedTest(criteria, random_.next())});
    return {.kind = Step::Kind::measure, .probe = probe};
}

Node Bisection::usable_parent(Node node) const {
    do {
        node = graph_.parents(node).empty() ? Graph::good : graph_.parents(node).front();
    } while (states_[node] == State::unusable);
    return node;
}

// The untried member that holds nearest to half of the group.
std::optional<Node> Bisection::best_split(const Group& group) const {
    const std::vector<std::size_t> held = graph_.members_held(group.nodes);
    std::optional<Node> best;
    std::size_t best_smaller_part = 0;
    for (std::size_t i = 0; i < held.size(); ++i) {
        const std::size_t smaller_part = std::min(held[i], held.size() - held[i]);
        if (states_[group.nodes[i]] == State::untried && smaller_part > best_smaller_part) {
            best_smaller_part = smaller_part;
            best = group.nodes[i];
        }
    }
    return best;
}

void Bisection::mark_built(Node node) {
    states_[node] = State::built;
    rebuild_belief();
}

void Bisection::mark_unusable(Node node) {
    const bool was_built = states_[node] == State::built;
    states_[node] = State::unusable;
    if (!was_built) return;
    std::erase_if(observations_,
                  [&](const Observation& seen) { return seen.probe.a == node || seen.probe.b == node; });
    confirmation_.reset();
    rebuild_belief();
}

void Bisection::rebuild_belief() {
    std::vector<Node> built;
    for (Node node = 0; node < states_.size(); ++node) {
        if (states_[node] == State::built) built.push_back(node);
    }
    belief_ = Belief(graph_, std::move(built), target_.effect);
    for (const Observation& observation : observations_) belief_.observe(observation);
}

void Bisection::record(Probe probe, double a, double b) {
    observe(probe, a, b);
    if (!confirmation_ || confirmation_->probe != probe) return;
    confirmation_->test.add(a, b);
    confirmation_->a.push_back(a);
    confirmation_->b.push_back(b);
}

void Bisection::observe(Probe probe, double a, double b) {
    const double value = dithers_.try_emplace(probe, random_.next()).first->second.log_ratio_of(a, b);
    observations_.push_back({probe, value, std::max(noise_.value(), target_.least_noise)});
    belief_.observe(observations_.back());
    // Two outcomes of one probe differ by noise alone, wherever the culprit is.
    const auto [latest, is_first] = latest_log_ratio_.try_emplace(probe, value);
    if (!is_first) noise_.add((value - std::exchange(latest->second, value)) / std::numbers::sqrt2);
}

bool Bisection::confirmed() const {
    return confirmation_ && confirmation_->test.change() == direction_;
}

double Bisection::share_explained(Probe probe) const {
    std::map<Node, double> levels = fit_levels(observations_);
    return (levels[probe.b] - levels[probe.a]) / levels[graph_.bad()];
}

std::size_t Bisection::runs_to_finish(std::size_t nodes, double alpha) {
    constexpr std::size_t pairs_for_each_halving = 6;
    return 2 * (2 * PairedTest::pairs_to_settle(alpha) + pairs_for_each_halving * std::bit_width(nodes));
}

}  // namespace regress
