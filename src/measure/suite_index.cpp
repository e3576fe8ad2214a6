#include "measure/suite_index.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "stats/summary.hpp"
#include "util/errors.hpp"
#include "util/ranges.hpp"

namespace regress::measure {
namespace {

std::string key_of(const Pairing& pairing) {
    return pairing.a->identity.key() + '\t' + pairing.row.metric.name;
}

// Exact values that are equal need no test.
void settle_if_equal(Row& row) {
    if (row.verdict || !row.a || !row.b || row.a->samples != row.b->samples) return;
    row.verdict = Verdict::unchanged;
    row.result = {.change = Change::none, .ratio = 1, .interval = Interval{1, 1}};
    row.could_miss = 0;
}

}  // namespace

void SuiteIndex::introduce(SuiteResults suite) {
    listed_.push_back(transformed(suite.benchmarks(), [](const Reported& each) {
        return Identity{each.selector, each.identity.scope};
    }));
    first_.push_back(std::move(suite));
}

std::pair<std::vector<MetricSpec>, std::vector<Row>> SuiteIndex::settle() {
    if (first_.empty()) throw Failure("the suite was stopped at its time limit; raise --timeout");
    is_settled_ = true;
    if (patterns_) {
        if (first_.size() < 2) throw Failure("a side was stopped at its time limit; raise --timeout");
        const NamePairing& pairing = name_pairing_.emplace(*patterns_, first_.front(), first_.back());
        pairing.apply(0, first_.front());
        pairing.apply(1, first_.back());
    }
    require_metrics(choice_, {&first_.front(), &first_.back()});
    std::vector<MetricSpec> specs;
    std::vector<Row> others;
    std::vector<Pairing> pairings = pair_up(first_.front(), first_.back(), choice_);
    if (first_.front().is_exact) others.reserve(pairings.size());
    for (Pairing& pairing : pairings) {
        if (first_.size() > 1 && first_.front().is_exact) settle_if_equal(pairing.row);
        if (pairing.row.verdict) {
            others.push_back(std::move(pairing.row));
        } else if (members_.emplace(key_of(pairing), pairing.a).second) {
            specs.push_back({pairing.row.id, pairing.row.metric, wanted_.emplace_back(key_of(pairing))});
            specs.back().counters = {pairing.row.a.value_or(Series()).counters,
                                     pairing.row.b.value_or(Series()).counters};
        }
    }
    if (specs.empty() && others.empty())
        throw UsageError("every benchmark was skipped, so there is nothing to measure; check the command");
    return {specs, others};
}

void SuiteIndex::require_any(const std::vector<MetricSpec>& specs, const std::vector<Row>& others) {
    if (!specs.empty() || overall_verdict(others) == Verdict::failed ||
        contains(others, Verdict::unchanged, &Row::verdict))
        return;
    throw UsageError("no benchmark is on both sides: '{}' is on one only; run the same suite on both",
                     title_of(others.front().id));
}

std::set<std::string> SuiteIndex::selection(std::size_t side) const {
    if (!is_settled_ || !may_select_) return {};
    std::set<std::string> selectors;
    if (name_pairing_) {
        std::set<std::string> names;
        for (const std::string& key : wanted_) names.insert(members_.at(key)->identity.key_without_scope());
        for (const Reported& benchmark : first_.at(side).benchmarks()) {
            if (names.contains(benchmark.identity.key_without_scope())) selectors.insert(benchmark.selector);
        }
        return selectors;
    }
    for (const std::string& key : wanted_) selectors.insert(members_.at(key)->selector);
    const auto is_spared = [&](const Reported& benchmark) {
        return !benchmark.columns.empty() && !selectors.contains(benchmark.selector);
    };
    return std::ranges::any_of(first_.front().benchmarks(), is_spared) ? selectors : std::set<std::string>();
}

void SuiteIndex::note_benchmarks_given(std::size_t count) {
    const std::size_t all = first_.front().benchmarks().size();
    gives_more_than_asked_ = gives_more_than_asked_ || (4 * wanted_.size() <= all && 2 * count > all);
}

Sample SuiteIndex::read(SuiteResults suite, const std::string& runner, std::size_t side) const {
    return read_keys(std::move(suite), runner, side, wanted_);
}

Sample SuiteIndex::read_all(SuiteResults suite, const std::string& runner) const {
    return read_keys(std::move(suite), runner, 0,
                     transformed(members_, [](const auto& member) { return member.first; }));
}

Sample SuiteIndex::wanted_of(const Sample& all) const {
    Sample sample{.notes = all.notes};
    for (const std::string& key : wanted_) {
        if (all.values.contains(key)) sample.values[key] = all.values.at(key);
        if (all.gaps.contains(key)) sample.gaps[key] = all.gaps.at(key);
    }
    return sample;
}

Sample SuiteIndex::read_keys(SuiteResults suite, const std::string& runner, std::size_t side,
                             const std::vector<std::string>& keys) const {
    if (name_pairing_) name_pairing_->apply(side, suite);
    Values values;
    Sample sample{.notes = suite.notes};
    if (choice_.metrics.empty()) sample.notes.add(suite.unjudged);
    std::map<const Reported*, std::string> problems;
    for (const Pairing& pairing : pair_up(first_.front(), suite, choice_)) {
        if (pairing.a == nullptr) continue;
        if (pairing.row.b) values[key_of(pairing)] = stats::median_with_stalls(pairing.row.b->samples);
        if (!pairing.problem.empty()) problems[pairing.a] = pairing.problem;
        sample.notes.add(pairing.notes);
    }

    for (const std::string& key : keys) {
        const Reported* benchmark = members_.at(key);
        if (sample.values.insert(values.extract(key)).inserted) continue;
        sample.gaps[key] =
            fmt::format("{} gave no value for {}: {}", runner, benchmark->identity.name,
                        problems.contains(benchmark) ? problems[benchmark] : "it was not in the results");
    }
    for (const std::string& key : welcome) sample.values.insert(values.extract(key));
    return sample;
}

}  // namespace regress::measure
