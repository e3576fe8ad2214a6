#include "explain/shares.hpp"

#include <algorithm>
#include <cmath>

namespace regress::explain {
namespace {

void scale(FunctionChange& row, double factor) {
    row.a *= factor;
    row.b *= factor;
    if (row.interval) row.interval = {factor * row.interval->low, factor * row.interval->high};
    for (Callee& callee : row.via) callee.change *= factor;
    if (!row.as_operator) return;
    if (auto& parts = row.as_operator->parts)
        parts = {factor * parts->device, factor * parts->launching, factor * parts->waiting};
}

}  // namespace

void share_out(Explanation& explanation, double a, double b) {
    std::vector<FunctionChange>& rows = explanation.functions;
    std::erase_if(rows, [](const FunctionChange& row) { return row.name == unattributed; });
    FunctionChange rest{.name = unattributed, .a = a, .b = b};
    for (const FunctionChange& row : rows) {
        rest.a -= row.a;
        rest.b -= row.b;
    }
    const double lack = std::max({-rest.a, -rest.b, 0.0});
    rest.a += lack;
    rest.b += lack;
    constexpr double rounding = 1e-9;
    if (std::abs(rest.change()) < rounding * std::abs(b)) rest.b = rest.a;
    rows.push_back(rest);
    double explained = 0;
    for (FunctionChange& row : rows) {
        row.share = b != a ? row.change() / (b - a) : 0;
        explained += row.has_changed() ? row.share : 0;
    }
    explanation.explained = std::clamp(explained, 0.0, 1.0);
    std::ranges::stable_sort(rows, std::greater(),
                             [](const FunctionChange& row) { return std::abs(row.change()); });
}

void fit_to_plain_runs(Explanation& explanation, double a, double b) {
    double of_all = 0;
    double of_the_changed = 0;
    for (const FunctionChange& row : explanation.functions) {
        of_all += row.change() / (b - a);
        of_the_changed += row.has_changed() ? row.change() / (b - a) : 0;
    }
    const double factor = 1 / std::max(std::min(of_all, of_the_changed), 1.0);
    for (FunctionChange& row : explanation.functions) scale(row, factor);
    for (StackChange& stack : explanation.stacks) {
        stack.a *= factor;
        stack.b *= factor;
    }
    share_out(explanation, a, b);
}

}  // namespace regress::explain
