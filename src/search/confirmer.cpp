#include "search/confirmer.hpp"

#include <cmath>

#include "stats/log_ratio.hpp"

namespace regress::search {

namespace {

bool is_narrow(const stats::PairedTest& test) {
    constexpr double wide = 1.5;
    const TestResult result = test.result();
    return result.change != Change::unknown && result.interval &&
           result.interval->high <= wide * result.interval->low;
}

stats::PairedTest& test_of(Confirmation& confirmation) {
    return std::get<stats::PairedTest>(confirmation.test);
}

void add_pair(Confirmation& confirmation, const stats::Pair& pair) {
    confirmation.a.push_back(pair.a);
    confirmation.b.push_back(pair.b);
    test_of(confirmation).add(pair);
}

// The candidate's own change, and where it has parts, the change with them.
struct Trial {
    Confirmation own;
    stats::PairedTest whole;

    struct Observation {
        stats::Pair own;
        stats::Pair whole;
    };

    static bool confirms(const stats::PairedTest& test) { return test.change() == test.params().worse; }
    static bool rejects(const stats::PairedTest& test) { return test.settled() && !confirms(test); }

    [[nodiscard]] const stats::PairedTest& own_test() const { return std::get<stats::PairedTest>(own.test); }
    [[nodiscard]] bool is_confirmed() const {
        return confirms(own_test()) && (own.parts.empty() || confirms(whole));
    }
    [[nodiscard]] bool settled() const { return is_confirmed() || rejects(own_test()) || rejects(whole); }

    void add(const Observation& pairs) {
        add_pair(own, pairs.own);
        if (!own.parts.empty()) whole.add(pairs.whole);
    }
};

}  // namespace

Confirmer::Confirmer(Observations& observations, double threshold, stats::Alpha alpha, std::uint64_t seed)
    : observations_(&observations),
      margin_(threshold * margin_of_threshold),
      alpha_(std::move(alpha)),
      random_(seed) {}

std::optional<Confirmation> Confirmer::confirm(PointPair points, const std::vector<PointPair>& parts,
                                               double expected_effect,
                                               const std::function<bool()>& is_worth_it) {
    constexpr std::size_t pairs_between_looks = 8;
    // Only one direction confirms, and that uses only the larger share of a test's alpha.
    const stats::TestParams test_params{.threshold = margin_,
                                        .alpha = alpha_.take_next().spend() / stats::PairedTest::larger_share,
                                        .margin = margin_,
                                        .expected_effect = 0.4 * expected_effect,
                                        .worse = observations_->direction()};
    // With chance at most a quarter for each pair, a harmless commit's runs all give one value and its
    // parent's another.
    const double pairs_of_exact_values =
        std::log(test_params.alpha * stats::PairedTest::larger_share) / std::log(0.25);
    Trial trial{{points, parts, stats::PairedTest(test_params, random_.next())},
                {test_params, random_.next()}};
    const auto is_exact = [&] {
        return parts.empty() && static_cast<double>(trial.own.a.size()) >= pairs_of_exact_values &&
               observations_->are_values_exact();
    };
    // A change close to the margin would never settle.
    const auto is_too_small = [&] {
        if (trial.own.a.size() % pairs_between_looks != pairs_between_looks - 1) return false;
        const Estimate change = observations_->estimate(trial.own.contrast());
        return change.value + 3 * change.error < observations_->least_size();
    };
    observations_->oracle().show({SearchProgress::Phase::confirming, 1, points.b, 0,
                                  9 + 3 * observations_->pairs_to_tell(expected_effect)});
    stats::run_until(trial, [&]() -> std::optional<Trial::Observation> {
        if (is_exact() || !is_worth_it() || is_too_small()) return std::nullopt;
        const stats::Pair whole = observations_->measure(points, Freshness::fresh);
        stats::Pair own = whole;
        // Each pair has its own coin, so a sum of their log ratios is as symmetric as one of them.
        for (const PointPair part : parts) {
            const stats::Pair of_part = observations_->measure(part, Freshness::fresh);
            own.a *= std::exp(stats::log_ratio(of_part.a, of_part.b));
        }
        return Trial::Observation{own, whole};
    });
    if (!trial.is_confirmed() &&
        (!is_exact() || observations_->estimate({points}).value <= std::log1p(margin_)))
        return std::nullopt;
    trial.own.pairs_seen = observations_->values(points).size();
    return std::move(trial.own);
}

void Confirmer::narrow(Confirmation& confirmation) const {
    constexpr std::size_t most_pairs = 8;
    if (observations_->are_values_exact() || !confirmation.parts.empty()) return;

    // The stakes that confirm a large change soonest are too coarse to size it, so a finer test takes over.
    stats::PairedTest& test = test_of(confirmation);
    stats::TestParams params = test.params();
    params.expected_effect = 0;
    stats::PairedTest finer(params, confirmation.pairs_seen);
    for (const stats::Pair& pair :
         std::span(observations_->values(confirmation.points)).last(confirmation.a.size()))
        finer.add(pair);
    struct Narrowing {
        const stats::PairedTest* coarse;
        stats::PairedTest* fine;
        [[nodiscard]] bool settled() const { return is_narrow(*coarse) || is_narrow(*fine); }
        void add(const stats::Pair& pair) const { fine->add(pair); }
    } narrowing{&test, &finer};
    const auto next = [&] {
        const stats::Pair pair = observations_->measure(confirmation.points, Freshness::fresh);
        update(confirmation);
        return std::optional(pair);
    };
    stats::run_until(narrowing, next, most_pairs);
    if (!is_narrow(test) && finer.change() == test.change()) test = std::move(finer);
}

void Confirmer::update(Confirmation& confirmation) const {
    if (!confirmation.parts.empty() || !std::holds_alternative<stats::PairedTest>(confirmation.test)) return;
    const auto& values = observations_->values(confirmation.points);
    for (std::size_t& at = confirmation.pairs_seen; at < values.size(); ++at)
        add_pair(confirmation, values[at]);
}

}  // namespace regress::search
