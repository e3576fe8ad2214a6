#include "measure/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <exception>

#include "results/units.hpp"
#include "stats/early_look.hpp"
#include "stats/summary.hpp"
#include "util/errors.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::measure {
namespace {

std::string describe_estimate(const stats::PairedTest& test) {
    const TestResult result = test.result();
    const std::string runs = count_of(test.runs(), "run");
    return result.ratio ? fmt::format("{} after {}", format_ratio(*result.ratio, result.interval), runs)
                        : runs;
}

class LivePairs : public PairSource {
public:
    LivePairs(Benchmark& benchmark, Sampler& sampler) : own_(&benchmark), sampler_(&sampler) {}

    bool varies_layouts() override {
        if (!varies_) varies_ = can_vary_layouts(own_->specs, own_->a, own_->b, *sampler_);
        return *varies_;
    }

    const CheckPlan& plan_check() override {
        return plan_ ? *plan_ : plan_.emplace(measure::plan_check(own_->specs, own_->a, own_->b));
    }

    std::optional<SamplePair> pair(std::optional<stats::LayoutDesign> design, std::size_t number) override {
        const LayoutScope scope(own_->a, own_->b, design, number, *sampler_);
        return sampler_->pair(own_->a, own_->b);
    }

private:
    Benchmark* own_;
    Sampler* sampler_;
    std::optional<bool> varies_;
    std::optional<CheckPlan> plan_;
};

// Rows that take their values from the same runs, as one test.
struct RowsTogether {
    const std::vector<RowTest*>& rows;

    [[nodiscard]] bool settled() const { return rows.empty(); }
    void add(const SamplePair& samples) const {
        for (RowTest* row : rows) row->add(samples);
    }
};

}  // namespace

Comparison::Comparison(std::vector<Benchmark>& benchmarks, Sampler& sampler, stats::Alpha alpha,
                       std::uint64_t seed)
    : Comparison(benchmarks,
                 transformed(benchmarks,
                             [&](Benchmark& each) -> std::shared_ptr<PairSource> {
                                 return std::make_shared<LivePairs>(each, sampler);
                             }),
                 std::move(alpha), seed) {
    sampler_ = &sampler;
}

Comparison::Comparison(std::vector<Benchmark>& benchmarks, std::vector<std::shared_ptr<PairSource>> sources,
                       stats::Alpha alpha, std::uint64_t seed)
    : benchmarks_(&benchmarks), alpha_(alpha.left()) {
    std::size_t rows = 0;
    for (const Benchmark& benchmark : benchmarks) rows += benchmark.specs.size();
    rounds_to_settle_ =
        stats::PairedTest::pairs_to_settle(alpha_ / static_cast<double>(std::max<std::size_t>(rows, 1)));
    stats::Random random(seed);
    for (Benchmark& benchmark : benchmarks) {
        Entry& entry = entries_.emplace_back(Entry{&benchmark, std::move(sources[entries_.size()])});
        for (const MetricSpec& spec : benchmark.specs)
            entry.rows.emplace_back(spec, alpha.take_one_of(rows--), random.next());
    }
}

std::vector<RowTest*> Comparison::Entry::open_rows() {
    std::vector<RowTest*> open;
    for (RowTest& row : rows) {
        if (error.empty() && row.is_open()) open.push_back(&row);
    }
    return open;
}

bool Comparison::Entry::is_open() const {
    return error.empty() && std::ranges::any_of(rows, &RowTest::is_open);
}

double Comparison::Entry::suspicion() const {
    return is_open() ? std::ranges::max(transformed(rows, &RowTest::suspicion)) : 0;
}

// The few rows of a large suite that look worst. One pair can show a gross change, and any other takes three.
std::vector<RowTest*> Comparison::Entry::suspects() {
    constexpr std::size_t rows_for_each_suspect = 8;
    if (!is_open() || !benchmark->can_narrow()) return {};
    std::multimap<double, RowTest*, std::greater<>> ranked;
    for (RowTest& row : rows) {
        const double harm = row.suspicion();
        if (harm > std::log1p(gross_change) || (harm > 0 && row.pairs_taken() >= 3))
            ranked.emplace(harm, &row);
    }
    const std::size_t most = std::ranges::count_if(rows, &RowTest::is_open) / rows_for_each_suspect;
    std::vector<RowTest*> worst;
    for (const auto& [harm, row] : ranked) {
        if (worst.size() < most && 2 * harm >= ranked.begin()->first) worst.push_back(row);
    }
    return worst;
}

// In pairs of runs as long as those of now.
double Comparison::Entry::pairs_to_go() const {
    std::vector<double> pairs;
    for (const RowTest& row : rows) {
        if (row.is_open()) pairs.push_back(static_cast<double>(row.test().runs_to_go()) / 2);
    }
    if (pairs.empty()) return 0;
    return benchmark->can_narrow() ? stats::mean(pairs) : std::ranges::max(pairs);
}

bool Comparison::Entry::attempt(const std::vector<RowTest*>& wanted, const std::function<bool()>& run) {
    benchmark->want(transformed(wanted, [](const RowTest* row) { return row->spec->key; }));
    try {
        return run();
    } catch (const Failure& failure) {
        error = failure.what();
        return true;
    }
}

bool Comparison::Entry::feed(const std::vector<RowTest*>& wanted,
                             const std::function<std::optional<SamplePair>()>& next) {
    RowsTogether test{wanted};
    return attempt(wanted, [&] { return stats::run_until(test, next, 1) > 0; });
}

bool Comparison::Entry::run_turn(const std::vector<RowTest*>& wanted, Sampler* sampler) {
    const auto design = [&] {
        const bool varies = source->varies_layouts();
        for (RowTest* row : wanted) row->has_varied_layouts = varies && minds_layout(*row->spec);
        return varies ? std::optional(stats::LayoutDesign()) : std::nullopt;
    };
    if (sampler == nullptr || wanted.empty() || !std::ranges::all_of(wanted, &RowTest::prefers_lone_runs))
        return feed(wanted, [&] { return source->pair(design(), 0); });
    return attempt(wanted, [&] {
        const LayoutScope scope(benchmark->a, benchmark->b, design(), 0, *sampler);
        const auto drawn = sampler->either(benchmark->a, benchmark->b);
        for (RowTest* row : drawn ? wanted : std::vector<RowTest*>()) row->add(drawn->first, drawn->second);
        return drawn.has_value();
    });
}

// A row joins the check when new layouts are next drawn.
bool Comparison::Entry::run_check() {
    if (!error.empty()) return false;
    if (std::ranges::none_of(rows, &RowTest::is_checking)) checked_pairs = 0;
    std::vector<RowTest*> checking;
    bool is_reopened = false;
    for (RowTest& row : rows) {
        row.review();
        if (row.stage() == RowTest::Stage::awaits_check &&
            checked_pairs % source->plan_check().design.pairs_each == 0) {
            row.start_check(source->plan_check());
            is_reopened = is_reopened || row.is_open();
        }
        if (row.is_checking()) checking.push_back(&row);
    }
    if (checking.empty()) return is_reopened;
    return feed(checking, [&] { return source->pair(source->plan_check().design, checked_pairs++); });
}

// Pairs are judged in the order in which they were asked for, and none before all are in. Judged as they
// come, the quick ones would come first, and an early stop would favour them.
bool Comparison::run_batches(std::vector<Places> batches, Progress& progress) {
    for (std::size_t again = 0; !batches.empty() && batches.size() < sampler_->slots(); ++again)
        batches.push_back(batches[again]);
    for (Entry& entry : entries_) entry.attempt(entry.open_rows(), [] { return true; });
    std::vector<std::vector<BatchResult>> results(batches.size());
    sampler_->spread(batches.size(), [&](std::size_t index) {
        results[index] = sampler_->batch(benchmarks_at(*benchmarks_, batches[index]));
    });
    bool ran = false;
    for (std::size_t index = 0; index < batches.size(); ++index) {
        for (std::size_t i = 0; i < batches[index].size(); ++i) {
            Entry& entry = entries_[batches[index][i]];
            const BatchResult& result = results[index][i];
            const auto taken = [&]() -> std::optional<SamplePair> {
                if (result.failure) std::rethrow_exception(result.failure);
                if (result.samples.empty()) return std::nullopt;
                for (const RowTest& row : entry.rows)
                    sampler_->node_check().add(*row.spec, "", result.samples.front(), result.samples.back());
                return SamplePair(result.samples.front(), result.samples.back());
            };
            if (!entry.feed(entry.open_rows(), taken)) continue;
            ran = true;
            progress.update([&] { return describe(); });
        }
    }
    return ran;
}

// A row's test holds whenever its pairs are taken, so choosing whom to measure next costs no error.
bool Comparison::run_turns(Places open, Progress& progress) {
    if (is_budget_short_) {
        const std::vector<double> suspicions = transformed(entries_, &Entry::suspicion);
        std::ranges::stable_sort(open, std::greater(), [&](std::size_t place) { return suspicions[place]; });
    }
    bool ran = false;
    for (const std::size_t place : open) {
        Entry& entry = entries_[place];
        for (std::vector<RowTest*> wanted = entry.open_rows(); entry.run_turn(wanted, sampler_);) {
            ran = true;
            progress.update([&] { return describe(); });
            wanted = is_budget_short_ && entry.suspicion() > 0 ? entry.open_rows() : entry.suspects();
        }
    }
    return ran;
}

bool Comparison::run_round(Progress& progress) {
    Places open;
    for (std::size_t place = 0; place < entries_.size(); ++place) {
        if (entries_[place].is_open()) open.push_back(place);
    }
    bool ran = false;
    if (sampler_ == nullptr) {
        ran = run_turns(open, progress);
    } else {
        const BudgetMeter before = sampler_->budget();
        std::vector<Places> batches = form_batches(*benchmarks_, open);
        // A lone pair would leave slots idle, or cost a batch's whole start, so such rounds stay even.
        const bool is_even = batches.size() < open.size() || sampler_->slots() > 1;
        ran = is_even ? run_batches(std::move(batches), progress) : run_turns(open, progress);
        rounds_to_settle_ -= std::min<std::size_t>(rounds_to_settle_, 1);
        seconds_a_round_ = sampler_->budget().seconds() - before.seconds();
        seconds_in_budget_ = sampler_->budget().seconds_left();
        const double spent = sampler_->budget().share_spent();
        is_budget_short_ =
            open.size() > 1 &&
            spent + (spent - before.share_spent()) * static_cast<double>(rounds_to_settle_) > 1;
    }
    for (Entry& entry : entries_) {
        if (!entry.run_check()) continue;
        ran = true;
        progress.update([&] {
            return fmt::format("{} so far, to rule out code layout: {}",
                               count_of(entry.checked_pairs, "pair"), title_of(entry.rows.front().spec->id));
        });
    }
    return ran;
}

std::vector<Comparison::Finding> Comparison::findings() const {
    std::vector<Finding> found;
    for (std::size_t place = 0; place < entries_.size(); ++place) {
        for (const RowTest& row : entries_[place].rows) {
            if (const auto verdict = row.finding(); verdict && entries_[place].error.empty())
                found.push_back({place, &row, *verdict});
        }
    }
    return found;
}

void Comparison::set_quiet_rows_aside(bool is_wanted) {
    constexpr double seconds_worth_waiting = 10;
    constexpr std::size_t pairs_for_a_look = 2;
    const bool is_due = is_wanted && (rows_set_aside() > 0 || seconds_to_go() > seconds_worth_waiting);
    for (Entry& entry : entries_) {
        for (RowTest& row : entry.rows) {
            row.is_set_aside = is_due && !row.test().settled() && !row.has_changed() &&
                               row.pairs_taken() >= pairs_for_a_look &&
                               row.apparent_change(Change::up) == 0 && row.apparent_change(Change::down) == 0;
        }
    }
}

std::size_t Comparison::rows_set_aside() const {
    std::size_t rows = 0;
    for (const Entry& entry : entries_) rows += std::ranges::count_if(entry.rows, &RowTest::is_set_aside);
    return rows;
}

double Comparison::seconds_to_go() const {
    std::vector<double> pairs;
    for (const Entry& entry : entries_) {
        if (entry.is_open()) pairs.push_back(entry.pairs_to_go());
    }
    return pairs.empty() ? 0 : seconds_a_round_ * stats::mean(pairs);
}

// By the row that looks worst. The name comes last, where a narrow terminal cuts the line.
std::string Comparison::describe() const {
    const RowTest* worst = nullptr;
    std::pair<bool, double> worst_rank;
    std::size_t rows = 0;
    std::size_t open_rows = 0;
    for (const Entry& entry : entries_) {
        rows += entry.rows.size();
        open_rows += entry.is_open() ? std::ranges::count_if(entry.rows, &RowTest::is_open) : 0;
        for (const RowTest& row : entry.rows) {
            const std::vector<stats::Pair> pairs = row.pairs();
            const std::pair rank(
                row.test().change() == row.test().params().worse,
                pairs.empty() ? -HUGE_VAL : stats::apparent_harm(pairs, row.test().params().worse));
            if (worst == nullptr || rank > worst_rank) std::tie(worst, worst_rank) = std::pair(&row, rank);
        }
    }
    if (worst == nullptr) return "";
    const double seconds = std::min(seconds_to_go(), seconds_in_budget_);
    return fmt::format("{}{}{}: {}", rows > 1 ? fmt::format("{} of {} open, worst ", open_rows, rows) : "",
                       describe_estimate(worst->test()),
                       seconds >= 1 ? fmt::format(", about {} to go", format_duration(seconds)) : "",
                       title_of(worst->spec->id));
}

std::vector<Row> Comparison::rows_of(std::size_t place, Notes* notes) const {
    const Entry& entry = entries_[place];
    std::vector<Row> rows;
    for (const RowTest& test : entry.rows) {
        rows.push_back(test.row(entry.error, alpha_));
        if (notes != nullptr) test.note_layouts(rows.back(), *notes);
    }
    append(rows, entry.benchmark->unmeasured);
    return rows;
}

std::vector<Row> Comparison::rows(Notes* notes) const {
    std::vector<Row> rows;
    for (std::size_t place = 0; place < entries_.size(); ++place) append(rows, rows_of(place, notes));
    return rows;
}

}  // namespace regress::measure
