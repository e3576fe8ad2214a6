#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "report/outline.hpp"
#include "report/sentence.hpp"
#include "report/writers.hpp"
#include "util/printable.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::report {
namespace {

// A spreadsheet would run a cell that starts like a formula, unless an apostrophe goes first.
std::string text_cell(std::string_view text) {
    std::string cell = printable(text);
    if (!trim(cell).empty() && std::string_view("=+-@").find(trim(cell).front()) != std::string_view::npos)
        cell.insert(0, "'");
    return cell.find_first_of(",;\"") == std::string::npos ? cell
                                                           : "\"" + join(split(cell, '"'), "\"\"") + "\"";
}

std::string number_cell(std::optional<double> number) {
    return number ? fmt::format("{}", *number) : "";
}

std::string identity_cells(const BenchmarkId& id, const Metric& metric) {
    std::vector<std::string> params;
    params.reserve(id.params.size());
    for (const auto& [name, value] : id.params) params.push_back(fmt::format("{}={}", name, value));
    return join({text_cell(name_of(id)), text_cell(id.device), text_cell(join(params, " ")),
                 text_cell(metric.name), text_cell(metric.unit), std::string(name_of(metric.better))},
                ",");
}

constexpr const char* identity_titles = "name,device,params,metric,unit,better";

std::string row_cells(const Row& row) {
    const auto side = [](const std::optional<Series>& series) {
        return series && series->size() > 0 ? fmt::format("{},{}", typical(*series), series->size()) : ",";
    };
    const auto& interval = row.result.interval;
    return join({identity_cells(row.id, row.metric), side(row.a), side(row.b), number_cell(row.result.ratio),
                 interval ? fmt::format("{},{}", interval->low, interval->high) : ",",
                 number_cell(row.threshold), row.verdict ? std::string(name_of(*row.verdict)) : "",
                 row.a && row.b ? std::string(name_of(row.result.evidence)) : "", text_cell(row.waiver),
                 text_cell(split(row.error, '\n').front())},
                ",");
}

// The function with the largest change that was shown.
std::string function_cells(const Row& row) {
    constexpr const char* none = ",,,,,";
    if (!row.explanation) return none;
    for (const FunctionChange& function : row.explanation->functions) {
        if (function.has_changed())
            return fmt::format(",{},{},{},{},{}", text_cell(function.name), text_cell(function.file),
                               function.line, function.change(), function.share);
    }
    return none;
}

std::string history_csv(const HistoryReport& report) {
    std::string text =
        fmt::format("{},platform,commit,value,change_ratio,bisect,change_kind\n", identity_titles);
    for (const Trend& trend : report.series) {
        const std::string identity = identity_cells(trend.id, trend.metric) + "," + text_cell(trend.platform);
        for (std::size_t index = 0; index < trend.values.size(); ++index) {
            const auto change = std::ranges::find(trend.changes, index, &TrendChange::index);
            text += fmt::format(
                "{},{},{},{}\n", identity, text_cell(trend.commits[index]), trend.values[index],
                change != trend.changes.end() ? fmt::format("{},{},{}", number_cell(change->ratio()),
                                                            text_cell(change->bisect), name_of(change->kind))
                                              : ",,");
        }
    }
    return text;
}

}  // namespace

std::string write_csv(const Document& document) {
    const Report* report = comparison_in(document);
    if (report == nullptr) return history_csv(std::get<HistoryReport>(document));
    const auto* bisect = std::get_if<BisectReport>(&document);
    std::vector<std::pair<const Row*, std::string>> lines;  // each with its culprit's cells
    lines.reserve(report->rows.size());
    for (const Row& row : report->rows) lines.emplace_back(&row, bisect != nullptr ? ",," : "");
    for (const Culprit& culprit :
         bisect != nullptr ? std::span(bisect->culprits) : std::span<const Culprit>()) {
        const std::string cells =
            fmt::format(",{},{}", text_cell(join(transformed(culprit.candidates, &Candidate::id), " ")),
                        text_cell(culprit.candidates.back().commit.value_or(Commit()).subject));
        for (const Effect& effect : culprit.effects) lines.emplace_back(&effect.confirmation, cells);
    }
    const bool is_explained =
        std::ranges::any_of(lines, [](const auto& line) { return line.first->explanation.has_value(); });
    std::string text = fmt::format(
        "{},a_median,a_n,b_median,b_n,ratio,low,high,threshold,verdict,evidence,waived,error{}{}\n",
        identity_titles, bisect != nullptr ? ",culprit,subject" : "",
        is_explained ? ",function,file,line,function_change,share" : "");
    for (const auto& [row, cells] : lines)
        text += fmt::format("{}{}{}\n", row_cells(*row), cells, is_explained ? function_cells(*row) : "");
    return text;
}

}  // namespace regress::report
