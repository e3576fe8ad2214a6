#include "search/court.hpp"

#include <cmath>

#include "stats/log_ratio.hpp"

namespace regress {

void Confirmation::add(const Pair& pair) {
    a.push_back(pair.a);
    b.push_back(pair.b);
    test.add(pair);
}

Court::Court(Survey& survey, double threshold, double alpha, std::uint64_t seed)
    : survey_(&survey),
      margin_(threshold / 2),  // code layout alone moves every commit a little
      alpha_(alpha),
      random_(seed) {}

std::optional<Confirmation> Court::try_case(Probe probe, const std::vector<Probe>& parts, double aim,
                                            const std::function<bool()>& is_worth_it) {
    constexpr std::size_t pairs_between_looks = 8;
    // The shares 1/2, 1/6, 1/12, … add up to one. Only one direction convicts, which spends part of a test's.
    ++trials_;
    const Criteria criteria{.threshold = margin_,
                            .alpha = alpha_ / (trials_ * (trials_ + 1)) / PairedTest::larger_share,
                            .margin = margin_,
                            .aim = 0.4 * aim,
                            .worse = survey_->direction()};
    Confirmation own{probe, parts, PairedTest(criteria, random_.next())};
    PairedTest whole(criteria, random_.next());
    const auto is_won = [&](const PairedTest& test) { return test.change() == survey_->direction(); };
    const auto is_lost = [&](const PairedTest& test) { return test.settled() && !is_won(test); };

    survey_->lab().show({Outlook::Task::confirming, 1, probe.b, 0, 9 + 3 * survey_->pairs_to_tell(aim)});
    while (!is_won(own.test) || !(parts.empty() || is_won(whole))) {
        if (is_lost(own.test) || is_lost(whole) || !is_worth_it()) return std::nullopt;
        if (own.a.size() % pairs_between_looks == pairs_between_looks - 1) {
            // A change close to the margin would never settle.
            const Estimate change = survey_->estimate(own.contrast());
            if (change.value + 3 * change.error < survey_->least_size()) return std::nullopt;
        }
        Pair pair = survey_->measure(probe);
        if (!parts.empty()) whole.add(pair);
        // Each pair has its own coin, so a sum of their log ratios is as symmetric as one of them.
        for (const Probe part : parts) {
            const Pair of_part = survey_->measure(part);
            pair.a *= std::exp(log_ratio(of_part.a, of_part.b));
        }
        own.add(pair);
    }
    own.pairs_seen = survey_->values(probe).size();
    return own;
}

void Court::narrow(Confirmation& confirmation) const {
    constexpr int most_pairs = 8;
    constexpr double wide = 1.5;
    for (int pairs = 0; pairs < most_pairs && confirmation.parts.empty(); ++pairs) {
        const std::optional<Interval> interval = confirmation.test.finding().interval;
        if (interval && interval->high <= wide * interval->low) return;
        survey_->measure(confirmation.probe);
        update(confirmation);
    }
}

void Court::update(Confirmation& confirmation) const {
    if (!confirmation.parts.empty()) return;
    const auto& values = survey_->values(confirmation.probe);
    for (std::size_t& at = confirmation.pairs_seen; at < values.size(); ++at) confirmation.add(values[at]);
}

}  // namespace regress
