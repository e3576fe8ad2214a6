#include "results/matching.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "results/direction.hpp"
#include "results/faults.hpp"
#include "results/namesakes.hpp"
#include "results/note_kinds.hpp"
#include "results/units.hpp"
#include "util/errors.hpp"
#include "util/ranges.hpp"
#include "util/spelling.hpp"

namespace regress::inline results {
namespace {

// The harnesses' own words for what we call by one name.
const Column* column_named(const Reported& benchmark, const std::string& metric) {
    static const std::map<std::string, std::string> aliases{
        {"real_time", "wall"}, {"time", "wall"},        {"latency", "wall"},
        {"ns/op", "wall"},     {"sec/op", "wall"},      {"cpu_time", "cpu"},
        {"bytes", "B/op"},     {"allocs", "allocs/op"}, {"allocations", "allocs/op"}};
    if (const Column* column = benchmark.find(metric)) return column;
    if (const auto titled = std::ranges::find(benchmark.columns, metric, &Column::title);
        titled != benchmark.columns.end())
        return &*titled;
    if (aliases.contains(metric)) return column_named(benchmark, aliases.at(metric));
    const bool main_is_a_time = !benchmark.columns.empty() && benchmark.columns.front().metric.unit == "s";
    return metric == "wall" && main_is_a_time ? &benchmark.columns.front() : nullptr;
}

bool is_skipped(const Reported& benchmark) {
    return benchmark.columns.empty() && benchmark.error.empty();
}

Pairing failure(const BenchmarkId& id, const Metric& metric, std::string_view side,
                const std::string& problem) {
    return {failed_row(id, metric, fmt::format("{} on side {}: {}", id.subject, side, problem)), nullptr,
            problem};
}

// Why B's results say nothing of A's, if so.
std::string obstacle_between(const Reported& a, const Reported& b) {
    if (!a.version.empty() && !b.version.empty() && a.version != b.version)
        return "its harness says that the benchmark itself was rewritten; measure both sides with one "
               "version of it";
    if (b.status.empty() || a.status == b.status) return "";
    return fmt::format("its status has become '{}'; if that is a success, write 'ok'", b.status);
}

// B's column for one of A's. Formats differ in what they call their main column.
const Column* counterpart_of(const Column& of_a, const Reported& a, const Reported& b, bool is_main) {
    if (const auto titled = std::ranges::find(b.columns, of_a.title, &Column::title);
        !of_a.title.empty() && titled != b.columns.end())
        return &*titled;
    if (const Column* named = column_named(b, of_a.metric.name)) return named;
    const Column& main = b.columns.front();
    // Of a table's several measurements, none stands in for another.
    const bool has_a_main = of_a.judged == Judged::if_first || main.judged == Judged::if_first;
    const bool is_taken = a.find(main.metric.name) != nullptr || a.find(main.title) != nullptr;
    return is_main && has_a_main && !is_taken && conversion(main.metric.unit, of_a.metric.unit) ? &main
                                                                                                : nullptr;
}

// Why the benchmark has no number to judge, if that is a failure. A table's cell does not just go away.
std::string lack_in(const Reported& benchmark, const Column* own, const std::string& metric,
                    const Column* of_a, bool was_chosen) {
    const auto withheld = benchmark.withheld.find(own != nullptr ? own->metric.name : metric);
    if (withheld != benchmark.withheld.end()) return withheld->second;
    if (own != nullptr || of_a == nullptr) return "";
    const bool is_table = benchmark.columns.front().judged != Judged::if_first;
    if (of_a->judged == Judged::if_first && !(was_chosen && is_table)) return "";
    return fmt::format("it has no number for '{}'", of_a->title.empty() ? metric : of_a->title);
}

void note_differences(const Reported& a, const Reported& b, std::vector<Note>& notes) {
    for (const auto& [title, cell] : a.traits) {
        const auto other = b.traits.find(title);
        if (other != b.traits.end() && cell != other->second &&
            plain_spelling(cell) != plain_spelling(other->second))
            notes.push_back(note::matched_despite(title));
    }
    for (const auto& [name, value] : a.identity.params) {
        const auto other = b.identity.params.find(name);
        if (other != b.identity.params.end() && value != other->second &&
            plain_spelling(value) == plain_spelling(other->second))
            notes.push_back(note::matched_by_value());
    }
}

bool shows_more_faults(const Reported& a, const Column& of_b, const ColumnChoice& choice) {
    const bool counts_successes = is_count_of_successes(a.identity.name, of_b.metric);
    if (!is_share_of_faults(of_b.metric) && (!counts_successes || a.find("errors") != nullptr)) return false;
    const Column* of_a = a.find(of_b.metric.name);
    if (of_a == nullptr || of_a->samples.empty() || of_b.samples.empty()) return false;
    return choice.is_live ||
           (counts_successes ? std::ranges::min(of_b.samples) < std::ranges::min(of_a->samples)
                             : std::ranges::max(of_b.samples) > std::ranges::max(of_a->samples));
}

std::vector<std::string> with_rising_faults(const ColumnChoice& choice, const Reported& a,
                                            const Reported* b) {
    std::vector<std::string> metrics = choice.metrics;
    if (b == nullptr) return metrics;
    for (const Column& column : b->columns) {
        if (shows_more_faults(a, column, choice) && !contains(metrics, column.metric.name))
            metrics.push_back(column.metric.name);
    }
    return metrics;
}

// It may be meant for a column that was left out for want of a direction.
void apply_better(const ColumnChoice& choice, bool has_unjudged, std::vector<Pairing>& pairings) {
    const auto own = [](const Pairing& each) {
        return Direction{each.row.metric.better, each.is_direction_assumed};
    };
    const auto counts = [&](const Pairing& each) {
        return each.problem.empty() && (!choice.filter || choice.filter->is_in(title_of(each.row.id)));
    };
    BetterOption option(choice.better);
    if (has_unjudged && choice.metrics.empty()) option.add_row({});
    for (const Pairing& each : pairings) {
        if (counts(each)) option.add_row(own(each));
    }
    for (Pairing& each : pairings) {
        if (!counts(each)) continue;
        each.row.metric.better = option.for_row(own(each));
        if (each.row.metric.better != choice.better)
            each.notes.push_back(note::better_not_applied(each.row.metric.name));
    }
}

// By name, one of the rows that only B has.
std::map<std::string, const Reported*> newcomers_in(const std::vector<Namesakes>& groups) {
    std::map<std::string, const Reported*> newcomers;
    for (const Namesakes& group : groups) {
        for (const auto& [a, b] : pairs_in(group)) {
            if (a == nullptr) newcomers.emplace(b->identity.name, b);
        }
    }
    return newcomers;
}

// The sides whose columns all count, as those of a baseline do: they were chosen when it was recorded.
struct WholeSides {
    bool a = false;
    bool b = false;
};

class Pairer {
public:
    // A row of A that is lost beside one of the `suspects` may be that very row, under a wrong parameter.
    Pairer(const ColumnChoice& choice, WholeSides whole, std::map<std::string, const Reported*> suspects)
        : choice_(&choice), whole_(whole), suspects_(std::move(suspects)) {}

    void add(const Namesakes& group) {
        const bool repeats = group.a.size() > 1 || group.b.size() > 1;
        for (const auto& [a, b] : pairs_in(group)) add(a, b, repeats);
    }

    std::vector<Pairing> pairings;

private:
    void add(const Reported* a, const Reported* b, bool repeats) {
        for (const Reported** side : {&a, &b}) {
            if (*side != nullptr && is_skipped(**side)) *side = nullptr;
        }
        if (a == nullptr && b == nullptr) return;
        const Reported& first = a != nullptr ? *a : *b;
        const Identity& identity = first.identity;
        const BenchmarkId id{repeats && !identity.scope.empty()
                                 ? fmt::format("{} ({})", identity.name, identity.scope)
                                 : identity.name,
                             "", identity.device, identity.params};
        if (const auto [side, problem] = problem_of(a, b); !problem.empty()) {
            const Metric metric = first.columns.empty() ? Metric{"wall", "s"} : first.columns.front().metric;
            pairings.emplace_back(failure(id, metric, side, problem)).a = a;
            return;
        }
        for (const std::string& metric : metrics_for(first, b)) add_metric(id, metric, a, b);
    }

    // The side, and what keeps the whole benchmark from being judged.
    [[nodiscard]] std::pair<const char*, std::string> problem_of(const Reported* a, const Reported* b) const {
        if (a != nullptr && !a->error.empty()) return {"A", a->error};
        if (b != nullptr && !b->error.empty()) return {"B", b->error};
        if (a == nullptr) return {};
        if (b != nullptr) return {"B", obstacle_between(*a, *b)};
        if (tells_of_all_faults({a->identity.name}, a->columns.front().metric))
            return {"B", missing_faults_error("compare with newer results")};
        const auto suspect = suspects_.find(a->identity.name);
        if (suspect == suspects_.end()) return {};
        const Identity& other = suspect->second->identity;
        if (other.key_without_scope() == a->identity.key_without_scope())
            return {"B",
                    fmt::format(
                        "no row matches it, while one under '{}' is new; give both sides the same headings",
                        other.scope)};
        return {
            "B",
            fmt::format("no row matches it, while '{}' is new; if a column in which they differ is a result, "
                        "move it behind the measurements or leave it out",
                        title_of({other.name, "", other.device, other.params}))};
    }

    void add_metric(const BenchmarkId& id, const std::string& metric, const Reported* a, const Reported* b) {
        const Column* of_a = a != nullptr ? column_named(*a, metric) : nullptr;
        const Column* of_b = b != nullptr ? column_named(*b, metric) : nullptr;
        if (of_a != nullptr && b != nullptr && (of_b == nullptr || choice_->metrics.empty()))
            of_b = counterpart_of(*of_a, *a, *b, of_a == a->columns.data() && choice_->metrics.empty());
        const Column* known = of_a != nullptr ? of_a : of_b;
        for (const auto& [side, column, name] : {std::tuple(a, of_a, "A"), {b, of_b, "B"}}) {
            const std::string problem = side != nullptr ? lack_in(*side, column, metric, of_a, whole_.a) : "";
            if (problem.empty()) continue;
            pairings
                .emplace_back(failure(id, known != nullptr ? known->metric : Metric{metric}, name, problem))
                .a = a;
            return;
        }
        if (known == nullptr) return;
        pairings.emplace_back(pairing_of(id, of_a, of_b)).a = a;
        if (a != nullptr && b != nullptr) note_differences(*a, *b, pairings.back().notes);
    }

    // `first` is A, or else B.
    [[nodiscard]] bool is_judged(const Column& column, const Reported& first, const Reported* b) const {
        if (column.judged == Judged::always) return true;
        if (column.judged == Judged::if_first && whole_.a && &first != b) return true;
        return whole_.b && b != nullptr && b->find(column.metric.name) != nullptr;
    }

    [[nodiscard]] std::vector<std::string> metrics_for(const Reported& first, const Reported* b) const {
        if (!choice_->metrics.empty()) return with_rising_faults(*choice_, first, b);
        std::vector<std::string> names;
        for (const Column& column : first.columns) {
            if (is_judged(column, first, b) || (column.judged == Judged::if_first && names.empty()))
                names.push_back(column.metric.name);
        }
        if (b == nullptr || (first.columns.front().judged == Judged::if_first && !whole_.a)) return names;
        for (const Column& column : b->columns) {
            const auto is_its_counterpart = [&](const Column& own) {
                return is_judged(own, first, b) &&
                       counterpart_of(own, first, *b, &own == first.columns.data()) == &column;
            };
            if (column.judged == Judged::always && std::ranges::none_of(first.columns, is_its_counterpart))
                names.push_back(column.metric.name);
        }
        return names;
    }

    [[nodiscard]] Pairing pairing_of(const BenchmarkId& id, const Column* a, const Column* b) const {
        Row row{id, (a != nullptr ? a : b)->metric};
        for (const auto& [column, series, name] : {std::tuple(a, &row.a, "A"), {b, &row.b, "B"}}) {
            if (column == nullptr) {
                row.verdict = series == &row.a ? Verdict::added : Verdict::removed;
                continue;
            }
            const std::optional<double> factor = conversion(column->metric.unit, row.metric.unit);
            const bool is_usable = !column->samples.empty() && std::ranges::min(column->samples) >= 0;
            if (!factor || !is_usable) {
                const std::string problem =
                    factor ? "is NaN, infinite or negative"
                           : fmt::format("is in '{}', not '{}'", column->metric.unit, row.metric.unit);
                return failure(id, row.metric, name, fmt::format("its {} {}", row.metric.name, problem));
            }
            Series& own = series->emplace(Series{.samples = column->samples,
                                                 .counters = column->counters,
                                                 .stated_error = column->stated_error});
            for (double& sample : own.samples) sample *= *factor;
        }
        if (a != nullptr && b != nullptr && is_count_of_successes(id.subject, row.metric)) {
            const double before = std::ranges::min(a->samples);
            const double after = std::ranges::min(b->samples);
            if (after < before)
                return failure(id, row.metric, "B",
                               fmt::format("'{}' fell from {} to {}", row.metric.name, before, after));
        }
        std::vector<Note> notes = notes_on(row.metric, a != nullptr ? *a : *b, b != nullptr ? *b : *a);
        return {.row = std::move(row),
                .notes = std::move(notes),
                .is_derived = b != nullptr && b->is_derived,
                .is_direction_assumed = (a != nullptr ? a : b)->is_direction_assumed};
    }

    [[nodiscard]] std::vector<Note> notes_on(const Metric& metric, const Column& a, const Column& b) const {
        std::vector<Note> notes;
        if (!a.title.empty() && !b.title.empty() && a.title != b.title) {
            notes.push_back(note::judged_columns(a.title, b.title));
        } else if (const std::string& title = a.title.empty() ? b.title : a.title;
                   !title.empty() && title != metric.name) {
            notes.push_back(note::judged_column(title));
        }
        if (a.is_direction_assumed && !choice_->better) notes.push_back(note_on_assumed_direction(metric));
        return notes;
    }

    const ColumnChoice* choice_;
    WholeSides whole_;
    std::map<std::string, const Reported*> suspects_;
};

}  // namespace

std::vector<Pairing> pair_up(const SuiteResults& a, const SuiteResults& b, const ColumnChoice& choice) {
    const std::vector<Namesakes> groups = namesakes_in(a, b);
    Pairer pairer(
        choice, {a.all_columns_count, b.all_columns_count},
        a.trait_titles || b.trait_titles ? newcomers_in(groups) : std::map<std::string, const Reported*>());
    pairer.pairings.reserve(groups.size() * std::max<std::size_t>(choice.metrics.size(), 1));
    for (const Namesakes& group : groups) pairer.add(group);
    if (choice.better) apply_better(choice, !a.unjudged.empty(), pairer.pairings);
    return std::move(pairer.pairings);
}

void require_metrics(const ColumnChoice& choice, const std::vector<const SuiteResults*>& suites) {
    for (const SuiteResults* suite : suites) {
        if (choice.metrics.empty() && !suite->ambiguity.empty()) throw FileError("{}", suite->ambiguity);
    }
    for (const std::string& metric : choice.metrics) {
        std::set<std::string> known;
        bool is_known = false;
        for (const SuiteResults* suite : suites) {
            for (const Reported& benchmark : suite->benchmarks()) {
                is_known = is_known || column_named(benchmark, metric) != nullptr;
                for (const Column& column : benchmark.columns) known.insert(column.metric.name);
            }
        }
        if (!is_known && !known.empty())
            throw OptionError(Place::of_option("metric"), "the results have no '{}'; {}", metric,
                              suggest(metric, {known.begin(), known.end()}));
    }
}

}  // namespace regress::inline results
