#include "report/explanation_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "results/units.hpp"
#include "util/printable.hpp"
#include "util/strings.hpp"

namespace regress::report {
namespace {

std::string source_place(const FunctionChange& function) {
    return function.line > 0 ? fmt::format("{}:{}", function.file, function.line) : function.file;
}

std::string signed_value(double value, const std::string& unit) {
    return (value < 0 ? "−" : "+") + format_value(std::abs(value), unit);
}

std::string function_sentence(const FunctionChange& function, const Explanation& explanation) {
    const auto amount = [&](double value) { return format_value(std::abs(value), explanation.unit); };
    std::string text = function.name;
    if (!function.file.empty())
        text += fmt::format(" ({}{})", source_place(function), function.is_edited ? ", edited" : "");
    if (!function.includes.empty())
        text += fmt::format(", counted with {},", join(function.includes, " and "));
    text += fmt::format(" {} {} {} {}", function.is_waiting ? "waits" : "takes", amount(function.change()),
                        function.change() < 0 ? "less" : "more",
                        explanation.is_per_operation ? "an operation" : "a run");
    if (const auto& interval = function.interval; interval && interval->low * interval->high > 0) {
        const auto [near, far] = std::minmax({std::abs(interval->low), std::abs(interval->high)});
        text += fmt::format(" ({} to {})", amount(near), amount(far));
    }
    if (!function.via.empty() && function.via.front().change / function.change() > 0.5)
        text += ", mostly in " + function.via.front().name;
    if (function.share <= 0) return text + ".";
    return text + (function.share < 1 ? fmt::format(": {:.0f}% of the change.", 100 * function.share)
                                      : ": all of the change.");
}

}  // namespace

std::vector<std::string> explanation_sentences(const Row& row) {
    if (!row.explanation) return {};
    const Explanation& explanation = *row.explanation;
    std::vector<std::string> sentences;
    for (const FunctionChange& function : explanation.functions) {
        if (function.has_changed()) sentences.push_back(function_sentence(function, explanation));
    }
    if (!sentences.empty()) return sentences;
    const auto largest = std::ranges::find_if(explanation.functions, [](const FunctionChange& function) {
        return function.name != unattributed && function.verdict == FunctionVerdict::inconclusive;
    });
    if (explanation.profiles > 1 || largest == explanation.functions.end())
        return {"No function was shown to have changed."};
    return {"In one profile a side, " + function_sentence(*largest, explanation)};
}

std::vector<std::vector<std::string>> function_table(const Explanation& explanation) {
    std::vector<std::vector<std::string>> rows{{"A", "B", "change", "verdict", "function"}};
    const std::string& unit = explanation.unit;
    for (const FunctionChange& function : explanation.functions) {
        std::string what = function.name;
        if (!function.file.empty()) what += fmt::format(" ({})", source_place(function));
        for (const Callee& callee : function.via)
            what += fmt::format(", {} in {}", signed_value(callee.change, unit), callee.name);
        rows.push_back({format_value(function.a, unit), format_value(function.b, unit),
                        signed_value(function.change(), unit),
                        function.name == unattributed ? "" : std::string(name_of(function.verdict)), what});
    }
    return rows;
}

std::string explanation_text(const Row& row, const TextStyle& style) {
    if (!row.explanation) return "";
    constexpr std::size_t longest_name = 200;
    const std::vector<std::vector<std::string>> rows = function_table(*row.explanation);
    std::vector<std::string> lines(rows.size());
    for (std::size_t column = 0; column + 1 < rows.front().size(); ++column) {
        std::size_t width = 0;
        for (const auto& cells : rows) width = std::max(width, columns_of(cells[column]));
        for (std::size_t line = 0; line < rows.size(); ++line)
            lines[line]
                .append(width - columns_of(rows[line][column]), ' ')
                .append(rows[line][column])
                .append("  ");
    }
    for (std::size_t line = 0; line < rows.size(); ++line)
        lines[line] += shorten(rows[line].back(), longest_name);
    return style.lines(explanation_sentences(row), "  ") + style.lines(lines, "    ");
}

}  // namespace regress::report
