#include "results/suite.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "results/direction.hpp"
#include "results/note_kinds.hpp"
#include "results/units.hpp"

namespace regress::inline results {
namespace {

// A parameter such as 0xdeadbeef stays: only "at 0x…" and the lengths that pointers have are addresses.
std::string without_addresses(std::string name) {
    for (std::size_t at = name.find("0x"); at != std::string::npos; at = name.find("0x", at + 2)) {
        const std::size_t end =
            std::min(name.find_first_not_of("0123456789abcdefABCDEF", at + 2), name.size());
        const std::string_view digits = std::string_view(name).substr(at + 2, end - at - 2);
        const std::string_view before = std::string_view(name).substr(0, at);
        const bool is_announced = (before.ends_with("at") || before.ends_with("at ")) && digits.size() >= 6;
        const bool is_pointer_sized = (digits.size() >= 10 && digits.size() <= 12) ||
                                      (digits.size() == 16 && digits.starts_with("0000"));
        if (is_announced || is_pointer_sized) name.replace(at + 2, digits.size(), "…");
    }
    return name;
}

void take_in(Reported& known, const Reported& more, Notes& notes) {
    if (known.error.empty()) known.error = more.error;
    if (known.status.empty()) known.status = more.status;
    if (known.version.empty()) known.version = more.version;
    if (!more.version.empty() && known.version != more.version)
        known.error = "its files hold several versions of the benchmark; give only those of one";
    for (const auto& [title, cell] : more.traits) {
        if (known.traits.try_emplace(title, cell).first->second != cell) notes.add(note::pooled_files(title));
    }
    known.withheld.insert(more.withheld.begin(), more.withheld.end());

    for (const Column& column : more.columns) {
        if (known.find(column.metric.name) == nullptr) {
            known.columns.push_back(column);
            continue;
        }
        for (const double sample : column.samples) known.add(column.metric.name, sample, column.metric.unit);
    }
}

}  // namespace

std::string Identity::key_without_scope() const {
    std::string key = name + '\t' + device;
    for (const auto& [param, value] : params) key += fmt::format("\t{}={}", param, value);
    return key;
}

const Column* Reported::find(std::string_view metric) const {
    const auto found =
        std::ranges::find_if(columns, [&](const Column& column) { return column.metric.name == metric; });
    return found != columns.end() ? &*found : nullptr;
}

void Reported::add(std::string_view metric, double value, std::string_view unit, std::string_view title,
                   Judged judged) {
    constexpr std::size_t most_columns = 1000;
    auto column =
        std::ranges::find_if(columns, [&](const Column& each) { return each.metric.name == metric; });
    if (column == columns.end()) {
        if (columns.size() == most_columns) return;
        // In a list of names and values, the benchmark's name is all that says what was measured.
        const Direction direction =
            direction_of({unit, title, metric}, metric == "value" ? std::string_view(identity.name) : "");
        const Metric added{std::string(metric), conversion(unit, "s") ? "s" : std::string(unit),
                           direction.better};
        column = columns.insert(column, {added, {}, std::string(title), direction.is_assumed});
        column->judged = judged;
    }
    const std::optional<double> factor = conversion(unit, column->metric.unit);
    if (!factor) {
        error = fmt::format("its {} comes in both '{}' and '{}'", metric, column->metric.unit, unit);
    } else if (std::isfinite(value * *factor)) {
        column->samples.push_back(value * *factor);
    } else {
        // The other samples are only the runs that went well.
        withheld.try_emplace(column->metric.name,
                             fmt::format("its {} is {}", metric, std::isnan(value) ? "NaN" : "infinite"));
    }
}

void Reported::state_error(std::string_view metric, double standard_error) {
    for (Column& column : columns) {
        if (column.metric.name == metric && std::isfinite(standard_error))
            column.stated_error = std::abs(standard_error);
    }
}

void Reported::state_interval(std::string_view metric, double low, double high) {
    constexpr double width_of_95_percent = 2 * 1.96;
    state_error(metric, (high - low) / width_of_95_percent);
}

std::size_t SuiteResults::place_of(const Identity& identity) {
    const auto [found, is_new] = places_.try_emplace(identity.key(), benchmarks_.size());
    if (is_new) benchmarks_.push_back({identity, identity.name});
    return found->second;
}

Reported& SuiteResults::again(const Identity& identity) {
    const auto found = named_in_run_.find(identity.key());
    return found != named_in_run_.end() ? benchmarks_[found->second] : another(identity);
}

Reported& SuiteResults::another(const Identity& identity) {
    Identity shown = identity;
    shown.name = without_addresses(identity.name);
    shown.scope = without_addresses(identity.scope);
    if (const std::size_t count = ++counts_in_run_[shown.key()]; count > 1)
        shown.name += fmt::format(" #{}", count);
    Reported& benchmark = benchmarks_[named_in_run_[identity.key()] = place_of(shown)];
    benchmark.selector = identity.name;
    return benchmark;
}

void SuiteResults::start_run() {
    named_in_run_ = {};
    counts_in_run_ = {};
}

void SuiteResults::identify_by(const std::set<std::string>& titles) {
    if (titles.empty() || !trait_titles) return;
    for (const std::string& title : titles) {
        machine.erase(title);
        add_parameter(title, [&](const Reported& each) {
            return each.traits.contains(title) ? each.traits.at(title) : "";
        });
    }
}

void SuiteResults::add_parameter(const std::string& title,
                                 const std::function<std::string(const Reported&)>& value_of) {
    places_.clear();
    for (std::size_t at = 0; at < benchmarks_.size(); ++at) {
        Reported& benchmark = benchmarks_[at];
        if (std::string value = value_of(benchmark); !value.empty())
            benchmark.identity.params.emplace(title, std::move(value));
        places_.emplace(benchmark.identity.key(), at);
    }
}

void SuiteResults::merge(SuiteResults other) {
    if (benchmarks_.empty()) {
        *this = std::move(other);
        return;
    }
    machine.merge(other.machine);
    notes.add(other.notes);
    unjudged.add(other.unjudged);
    commits.merge(other.commits);
    if (ambiguity.empty()) ambiguity = other.ambiguity;
    if (!trait_titles) trait_titles = other.trait_titles;
    all_columns_count = all_columns_count || other.all_columns_count;

    std::unordered_map<std::string, std::vector<std::string>> scopes;
    std::unordered_map<std::string, std::size_t> incoming;
    if (other.scopes_may_vary) {
        for (const Reported& own : benchmarks_)
            scopes[own.identity.key_without_scope()].push_back(own.identity.scope);
        for (const Reported& more : other.benchmarks_) ++incoming[more.identity.key_without_scope()];
    }
    for (Reported& more : other.benchmarks_) {
        const std::string name = more.identity.key_without_scope();
        if (incoming[name] == 1 && scopes[name].size() == 1) more.identity.scope = scopes[name].front();
        take_in(benchmarks_[place_of(more.identity)], more, notes);
    }
}

}  // namespace regress::inline results
