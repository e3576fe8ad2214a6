#include <fmt/core.h>

#include <algorithm>

#include "report/outline.hpp"
#include "report/writers.hpp"
#include "util/printable.hpp"

namespace regress::report {
namespace {

std::string folded_name(const std::string& name) {
    std::string text = printable(name);
    std::ranges::replace(text, ';', ':');
    return text;
}

// Viewers take whole numbers, so a time is in nanoseconds, or for one operation in picoseconds.
std::string folded_row(const Row& row, const std::string& root) {
    if (!row.explanation) return "";
    const double for_a_second = row.explanation->is_per_operation ? 1e12 : 1e9;
    const double factor = row.explanation->unit == "s" ? for_a_second : 1;
    std::string text;
    for (const StackChange& stack : row.explanation->stacks) {
        text += folded_name(root);
        for (const std::string& frame : stack.frames) text += ';' + folded_name(frame);
        text += fmt::format(" {:.0f} {:.0f}\n", factor * stack.a, factor * stack.b);
    }
    return text;
}

}  // namespace

std::string write_folded(const Document& document) {
    std::string text;
    if (const Report* report = comparison_in(document)) {
        for (const Row& row : report->rows) text += folded_row(row, title_of(row.id));
    }
    if (const auto* bisect = std::get_if<BisectReport>(&document)) {
        for (const Culprit& culprit : bisect->culprits)
            text += folded_row(culprit.effects.front().confirmation, culprit.candidates.back().label);
    }
    return text;
}

}  // namespace regress::report
