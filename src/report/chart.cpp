#include "report/chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "results/units.hpp"
#include "stats/summary.hpp"
#include "util/printable.hpp"

namespace regress::report {
namespace {

// One for each column: the median of the values that fall into it, or the value that it falls into.
std::vector<double> in_columns(std::span<const double> values, std::size_t columns) {
    std::vector<double> levels(columns);
    for (std::size_t column = 0; column < columns; ++column) {
        const std::size_t first = column * values.size() / columns;
        levels[column] = stats::median(
            values.subspan(first, std::max<std::size_t>((column + 1) * values.size() / columns - first, 1)));
    }
    return levels;
}

// Noise alone should not fill the chart, so the scale spans a tenth of the level at least.
Interval scale_of(const std::vector<double>& levels) {
    const auto [low, high] = std::ranges::minmax(levels);
    const double spare = std::max(std::abs(low + high) / 20 - (high - low), 0.0) / 2;
    return {low - spare, high + spare};
}

// In the figure's own terms: points of a percentage, or of a factor.
std::string error_of(const ChartPoint& point) {
    const double half = point.interval ? (point.interval->high - point.interval->low) / 2 : 0;
    if (half == 0) return "";
    if (format_ratio(point.ratio, std::nullopt).find('%') == std::string::npos)
        return fmt::format("±{:.2g}", point.ratio > 1 ? half : half / (point.ratio * point.ratio));
    return half < 0.1 ? fmt::format("±{:.1f}%", 100 * half) : fmt::format("±{:.0f}%", 100 * half);
}

// Line 0 is the lowest.
std::string blocks(const std::vector<double>& levels, Interval scale, std::size_t line, std::size_t height) {
    constexpr std::array eighths{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    std::string text;
    for (const double level : levels) {
        const double share = scale.high > scale.low ? (level - scale.low) / (scale.high - scale.low) : 0;
        const long filled =
            1 + std::lround(share * static_cast<double>(8 * height - 1)) - 8 * static_cast<long>(line);
        text += eighths.at(std::clamp(filled, 0L, 8L));
    }
    return text.erase(text.find_last_not_of(' ') + 1);
}

}  // namespace

std::string trend_chart(const Trend& trend, std::size_t width, std::size_t height) {
    constexpr std::size_t margin = 13;
    constexpr std::size_t most_columns_a_point = 4;
    const std::size_t count = trend.values.size();
    const std::size_t room = std::max(width, margin + 4) - margin;
    const std::size_t columns = count >= room ? room : count * std::min(room / count, most_columns_a_point);
    const std::vector<double> levels = in_columns(trend.values, columns);
    const Interval scale = scale_of(levels);
    std::string text;
    for (std::size_t line = height; line-- > 0;) {
        const bool is_labelled = line == 0 || line + 1 == height;
        const std::string label =
            is_labelled
                ? shorten(printable(format_value(line == 0 ? scale.low : scale.high, trend.metric.unit)),
                          margin - 3)
                : "";
        text += fmt::format("{}{} {}{}\n", std::string(margin - 2 - columns_of(label), ' '), label,
                            is_labelled ? "┤" : "│", blocks(levels, scale, line, height));
    }
    std::string marks;
    for (const TrendChange& change : trend.changes) {
        const std::size_t column = margin + change.index * columns / count;
        if (column >= marks.size()) marks.append(column - marks.size(), ' ').append("^");
    }
    return marks.empty() ? text : text + marks + "\n";
}

std::string sparkline(const std::vector<double>& values) {
    constexpr std::size_t most_columns = 16;
    if (values.empty()) return "";
    const std::vector<double> levels = in_columns(values, std::min(values.size(), most_columns));
    return blocks(levels, scale_of(levels), 0, 1);
}

std::string chart_text(const std::vector<ChartPoint>& points, const std::set<std::string>& marked,
                       std::size_t most_width) {
    // The margin, the figure, its error and the arrow.
    constexpr std::size_t fixed_columns = 20;
    const std::size_t room = most_width == 0 ? 66 : std::max(most_width, fixed_columns + 6) - fixed_columns;
    const std::size_t longest_label = std::min<std::size_t>(36, room * 2 / 3);
    const auto label_of = [&](const ChartPoint& point) {
        return shorten(std::string(2 * point.depth, ' ') + printable(point.candidate.label), longest_label);
    };
    double lowest = 0;
    double highest = 0;
    std::size_t width = 0;
    for (const ChartPoint& point : points) {
        lowest = std::min(lowest, std::log(point.ratio));
        highest = std::max(highest, std::log(point.ratio));
        width = std::max(width, columns_of(label_of(point)));
    }
    const auto longest_bar = static_cast<double>(std::min<std::size_t>(30, room - width));
    std::string text;
    for (const ChartPoint& point : points) {
        const double share = (std::log(point.ratio) - lowest) / std::max(highest - lowest, 1e-12);
        std::string bar = "█";
        for (long cell = std::lround(share * (longest_bar - 1)); cell > 0; --cell) bar += "█";
        const std::string label = label_of(point);
        const double ratio = std::round(point.ratio * 1000) / 1000;
        text += fmt::format("  {}{} {:>7} {:>6} {}{}\n", label, std::string(width - columns_of(label), ' '),
                            format_ratio(ratio > 0.5 ? ratio : point.ratio, std::nullopt), error_of(point),
                            bar, marked.contains(point.candidate.id) ? " ←" : "");
    }
    return text;
}

}  // namespace regress::report
