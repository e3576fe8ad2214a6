#include "report/chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "results/units.hpp"
#include "text/printable.hpp"

namespace regress {

std::string chart_text(const std::vector<ChartPoint>& points, const std::set<std::string>& marked) {
    constexpr long longest_bar = 30;
    constexpr std::size_t longest_label = 36;
    const auto label_of = [](const ChartPoint& point) {
        return shorten(std::string(2 * point.depth, ' ') + printable(point.candidate.label), longest_label);
    };
    double lowest = 0;
    double highest = 0;
    std::size_t width = 0;
    for (const ChartPoint& point : points) {
        lowest = std::min(lowest, std::log(point.ratio));
        highest = std::max(highest, std::log(point.ratio));
        width = std::max(width, length_of(label_of(point)));
    }
    std::string text;
    for (const ChartPoint& point : points) {
        const double share = (std::log(point.ratio) - lowest) / std::max(highest - lowest, 1e-12);
        std::string bar = "█";
        for (long cell = std::lround(share * (longest_bar - 1)); cell > 0; --cell) bar += "█";
        const std::string label = label_of(point);
        const double ratio = std::round(point.ratio * 1000) / 1000;
        text += fmt::format("  {}{} {:>7} {}{}\n", label, std::string(width - length_of(label), ' '),
                            format_ratio(ratio > 0.5 ? ratio : point.ratio, std::nullopt), bar,
                            marked.contains(point.candidate.id) ? " ←" : "");
    }
    return text;
}

}  // namespace regress
