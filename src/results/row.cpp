#include "results/row.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "util/strings.hpp"

namespace regress::inline results {

std::string_view name_of(Verdict verdict) {
    constexpr std::array names{"regressed", "failed", "inconclusive", "improved",
                               "unchanged", "added",  "removed"};
    return names.at(static_cast<std::size_t>(verdict));
}

std::string_view name_of(Evidence evidence) {
    constexpr std::array names{"paired", "unpaired", "single"};
    return names.at(static_cast<std::size_t>(evidence));
}

std::string_view name_of(Better better) {
    return better == Better::lower ? "lower" : "higher";
}

std::optional<Verdict> verdict_named(std::string_view name) {
    for (int number = 0; number <= static_cast<int>(Verdict::removed); ++number) {
        if (name == name_of(static_cast<Verdict>(number))) return static_cast<Verdict>(number);
    }
    return std::nullopt;
}

std::optional<Better> better_named(std::string_view name) {
    for (const Better better : {Better::lower, Better::higher}) {
        if (name == name_of(better)) return better;
    }
    return std::nullopt;
}

Verdict verdict_for(Change change, Better better) {
    if (change == Change::unknown) return Verdict::inconclusive;
    if (change == Change::none) return Verdict::unchanged;
    return (change == Change::up) == (better == Better::lower) ? Verdict::regressed : Verdict::improved;
}

std::optional<DeviceName> DeviceName::parse(std::string_view text) {
    const std::size_t colon = text.find(':');
    DeviceName name{std::string(text.substr(0, colon))};
    if (colon == std::string_view::npos) return name;
    const std::string_view digits = text.substr(colon + 1);
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), name.index);
    const bool whole = error == std::errc() && end == digits.data() + digits.size();
    return whole && name.index >= 0 ? std::optional(name) : std::nullopt;
}

std::string DeviceName::text() const {
    return back_end == host_device ? back_end : fmt::format("{}:{}", back_end, index);
}

std::string name_of(const BenchmarkId& id) {
    return id.case_name.empty() ? id.subject : fmt::format("{}/{}", id.subject, id.case_name);
}

std::string title_of(const BenchmarkId& id) {
    std::vector<std::string> settings;
    if (id.device != BenchmarkId().device) settings.push_back(id.device);
    for (const auto& [name, value] : id.params) settings.push_back(fmt::format("{}={}", name, value));
    return settings.empty() ? name_of(id) : fmt::format("{} [{}]", name_of(id), join(settings, ", "));
}

bool needs_more_runs(const Row& row) {
    return row.verdict == Verdict::inconclusive && row.waiver.empty() &&
           (row.result.looks_regressed || !row.b || row.b->size() == 0 ||
            (row.rule_out && !(row.could_miss && row.could_miss < row.rule_out)));
}

std::pair<bool, double> urgency_of(const Row& row) {
    return {row.verdict == Verdict::regressed, std::abs(std::log(row.result.ratio.value_or(0)))};
}

void mark_as_added(Row& row) {
    if (row.verdict) return;
    std::swap(row.a, row.b);
    row.verdict = Verdict::added;
}

Row failed_row(const BenchmarkId& id, const Metric& metric, const std::string& error) {
    return {.id = id, .metric = metric, .verdict = Verdict::failed, .error = error};
}

std::vector<GeometricMean> geometric_means(const std::vector<Row>& rows) {
    std::vector<GeometricMean> means;
    for (const Row& row : rows) {
        const double ratio = row.result.ratio.value_or(0);
        if (ratio <= 0) continue;
        auto own = std::ranges::find_if(means, [&](const GeometricMean& mean) {
            return mean.metric == row.metric.name && mean.better == row.metric.better;
        });
        if (own == means.end()) own = means.insert(own, {row.metric.name, row.metric.better});
        own->ratio *= std::pow(ratio / own->ratio, 1 / static_cast<double>(++own->count));
    }
    return means;
}

std::optional<Verdict> overall_verdict(const std::vector<Row>& rows) {
    std::optional<Verdict> overall;
    for (const Row& row : rows) {
        const std::optional<Verdict> verdict = row.waiver.empty() ? row.verdict : Verdict::unchanged;
        if (verdict && (!overall || *verdict < *overall)) overall = verdict;
    }
    return overall;
}

}  // namespace regress::inline results
