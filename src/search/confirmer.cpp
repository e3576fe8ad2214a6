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

}  // namespace

void Confirmation::add(const stats::Pair& pair) {
    a.push_back(pair.a);
    b.push_back(pair.b);
    test.add(pair);
}

Confirmer::Confirmer(Observations& observations, double threshold, double alpha, std::uint64_t seed)
    : observations_(&observations),
      margin_(threshold / 2),  // code layout alone moves every commit a little
      alpha_(alpha),
      random_(seed) {}

std::optional<Confirmation> Confirmer::confirm(PointPair points, const std::vector<PointPair>& parts,
                                               double expected_effect,
                                               const std::function<bool()>& is_worth_it) {
    constexpr std::size_t pairs_between_looks = 8;
    // Alpha is spent in the shares 1/2, 1/6, 1/12, …, which add up to one. Only one direction confirms, and
    // that uses only the larger share of a test's alpha.
    ++tests_;
    const stats::TestParams test_params{
        .threshold = margin_,
        .alpha = alpha_ / (tests_ * (tests_ + 1)) / stats::PairedTest::larger_share,
        .margin = margin_,
        .expected_effect = 0.4 * expected_effect,
        .worse = observations_->direction()};
    // A harmless commit's runs all give one value, and its parent's all another, with chance at most a
    // quarter
    // for each pair.
    const double pairs_of_exact_values =
        std::log(test_params.alpha * stats::PairedTest::larger_share) / std::log(0.25);
    Confirmation own{points, parts, stats::PairedTest(test_params, random_.next())};
    stats::PairedTest whole(test_params, random_.next());
    const auto is_confirmed = [&](const stats::PairedTest& test) {
        return test.change() == observations_->direction();
    };
    const auto is_rejected = [&](const stats::PairedTest& test) {
        return test.settled() && !is_confirmed(test);
    };

    observations_->oracle().show({SearchProgress::Phase::confirming, 1, points.b, 0,
                                  9 + 3 * observations_->pairs_to_tell(expected_effect)});
    while (!is_confirmed(own.test) || !(parts.empty() || is_confirmed(whole))) {
        if (parts.empty() && static_cast<double>(own.a.size()) >= pairs_of_exact_values &&
            observations_->are_values_exact()) {
            if (observations_->estimate({points}).value <= std::log1p(margin_)) return std::nullopt;
            break;
        }
        if (is_rejected(own.test) || is_rejected(whole) || !is_worth_it()) return std::nullopt;
        if (own.a.size() % pairs_between_looks == pairs_between_looks - 1) {
            // A change close to the margin would never settle.
            const Estimate change = observations_->estimate(own.contrast());
            if (change.value + 3 * change.error < observations_->least_size()) return std::nullopt;
        }
        stats::Pair pair = observations_->measure(points, Freshness::fresh);
        if (!parts.empty()) whole.add(pair);
        // Each pair has its own coin, so a sum of their log ratios is as symmetric as one of them.
        for (const PointPair part : parts) {
            const stats::Pair of_part = observations_->measure(part, Freshness::fresh);
            pair.a *= std::exp(stats::log_ratio(of_part.a, of_part.b));
        }
        own.add(pair);
    }
    own.pairs_seen = observations_->values(points).size();
    return own;
}

void Confirmer::narrow(Confirmation& confirmation) const {
    constexpr int most_pairs = 8;
    if (observations_->are_values_exact() || !confirmation.parts.empty()) return;

    // The stakes that confirm a large change soonest are too coarse to size it, so a finer test takes over.
    stats::TestParams params = confirmation.test.params();
    params.expected_effect = 0;
    stats::PairedTest finer(params, confirmation.pairs_seen);
    for (const stats::Pair& pair :
         std::span(observations_->values(confirmation.points)).last(confirmation.a.size()))
        finer.add(pair);
    for (int pairs = 0; pairs < most_pairs && !is_narrow(confirmation.test) && !is_narrow(finer); ++pairs) {
        finer.add(observations_->measure(confirmation.points, Freshness::fresh));
        update(confirmation);
    }
    if (!is_narrow(confirmation.test) && finer.change() == confirmation.test.change())
        confirmation.test = std::move(finer);
}

void Confirmer::update(Confirmation& confirmation) const {
    if (!confirmation.parts.empty()) return;
    const auto& values = observations_->values(confirmation.points);
    for (std::size_t& at = confirmation.pairs_seen; at < values.size(); ++at) confirmation.add(values[at]);
}

}  // namespace regress::search
