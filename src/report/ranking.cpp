#include "report/ranking.hpp"

#include <cmath>
#include <map>

#include "report/outline.hpp"
#include "report/sentence.hpp"
#include "results/units.hpp"
#include "stats/summary.hpp"
#include "util/ranges.hpp"

namespace regress::report {
namespace {

// What the row shares with those of the other sides. A command or variant that makes the side is left out.
std::string shared_title(const Row& row, const Report& report) {
    BenchmarkId id = row.id;
    id.params.erase("side");
    if (report.sides[row.side].description.starts_with(id.subject))
        id.subject = std::exchange(id.case_name, "");
    const std::string title = title_of(id);
    return title.empty() ? row.metric.name : fmt::format("{} ({})", title, row.metric.name);
}

Ranking ranking_of(const std::string& title, const std::vector<const Row*>& rows, const Report& report) {
    const Metric& metric = rows.front()->metric;
    const double sign = metric.better == Better::lower ? 1 : -1;
    std::multimap<double, std::vector<std::string>> ranked;
    std::vector<double> of_a;
    for (const Row* row : rows) {
        const auto& ratio = row->result.ratio;
        if (row->a && row->a->size() > 0) of_a.push_back(typical(*row->a));
        ranked.emplace(ratio ? sign * *ratio : HUGE_VAL,
                       std::vector<std::string>{
                           letter_of(row->side),
                           row->b && row->b->size() > 0 ? format_value(typical(*row->b), metric.unit) : "",
                           ratio ? format_ratio(*ratio, row->result.interval) : "", verdict_word(*row),
                           report.sides[row->side].description});
    }
    ranked.emplace_hint(ranked.begin(), sign,
                        std::vector<std::string>{
                            letter_of(0), of_a.empty() ? "" : format_value(stats::median(of_a), metric.unit),
                            "", "", report.sides.front().description});
    Ranking ranking{title};
    for (auto& [ratio, cells] : ranked) {
        cells.insert(cells.begin(), std::isfinite(ratio) ? std::to_string(ranking.lines.size() + 1) : "");
        ranking.lines.push_back(std::move(cells));
    }
    return ranking;
}

}  // namespace

std::vector<Ranking> rankings_of(const Report& report) {
    constexpr std::size_t most_rankings = 20;
    if (report.sides.size() < 3) return {};
    std::vector<std::string> titles;
    std::map<std::string, std::vector<const Row*>> groups;
    for (const Row& row : report.rows) {
        if (row.side >= report.sides.size()) continue;
        const std::string title = shared_title(row, report);
        if (groups[title].empty() && titles.size() < most_rankings) titles.push_back(title);
        groups[title].push_back(&row);
    }
    return transformed(titles,
                       [&](const std::string& title) { return ranking_of(title, groups[title], report); });
}

}  // namespace regress::report
