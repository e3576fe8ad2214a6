#include "report/explanation_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "report/kernel_sentence.hpp"
#include "results/units.hpp"
#include "util/printable.hpp"
#include "util/ranges.hpp"
#include "util/strings.hpp"

namespace regress::report {
namespace {

template <typename Function>
std::string source_place(const Function& function) {
    return function.line > 0 ? fmt::format("{}:{}", function.file, function.line) : function.file;
}

template <typename Function>
std::string with_place(const Function& function) {
    if (function.file.empty()) return function.name;
    return fmt::format("{} ({}{})", function.name, source_place(function),
                       function.is_edited ? ", edited" : "");
}

// Templates make a kernel's name long.
std::string short_name(const std::string& name) {
    constexpr std::size_t longest = 120;
    return shorten(name, longest);
}

std::string some_of(const std::vector<std::string>& names) {
    constexpr std::size_t most = 3;
    if (names.size() <= most) return join(transformed(names, short_name), " and ");
    return fmt::format("{} and {} more", short_name(names.front()), names.size() - 1);
}

std::string callee_name(const Callee& callee) {
    return (callee.package.empty() ? "" : callee.package + "'s ") + short_name(callee.name);
}

std::string signed_value(double value, const std::string& unit) {
    return (value < 0 ? "−" : "+") + format_value(std::abs(value), unit);
}

std::string parts_sentence(const DeviceParts& parts, const std::string& unit) {
    const double least = (std::abs(parts.device) + std::abs(parts.launching) + std::abs(parts.waiting)) / 20;
    std::vector<std::string> said;
    for (const auto& [amount, what] : {std::pair(parts.device, " on the device"),
                                       {parts.launching, " in launching"},
                                       {parts.waiting, " in waiting"}}) {
        if (std::abs(amount) > least) said.push_back(signed_value(amount, unit) + what);
    }
    return said.empty() ? "" : fmt::format(" That is {}.", join(said, " and "));
}

// Its cost is spread over every operator, and over copies in the backward pass, so no row names it.
std::optional<std::string> subclass_sentence(const std::vector<StackChange>& stacks) {
    std::map<std::string, double> in_a;
    for (const StackChange& stack : stacks) {
        for (const std::string& frame : stack.frames) {
            if (frame.ends_with("__torch_function__") || frame.ends_with("__torch_dispatch__"))
                in_a[frame] += stack.a;
        }
    }
    const auto only_in_b = std::ranges::find(in_a, 0, [](const auto& each) { return each.second; });
    if (only_in_b == in_a.end()) return std::nullopt;
    return fmt::format("Only B's operators pass through {}, as those on a tensor subclass do.",
                       only_in_b->first);
}

std::string operator_sentences(const OperatorChange& change, const std::string& unit) {
    constexpr double clearly = 1.05;
    std::string text;
    if (change.parts) text += parts_sentence(*change.parts, unit);
    const bool was_called = !change.calls || (*change.calls)[0] > 0;
    if (!change.kernels_came.empty() && was_called)
        text +=
            fmt::format(" It now runs {}{}.", some_of(change.kernels_came),
                        change.kernels_went.empty() ? " too" : " instead of " + some_of(change.kernels_went));
    if (const auto& calls = change.calls;
        calls && std::ranges::max(*calls) > clearly * std::ranges::min(*calls))
        text += fmt::format(" Its calls in a run went from {} to {}.", in_groups((*calls)[0]),
                            in_groups((*calls)[1]));
    return text;
}

// "takes 4.7 ms more a run (3.9 ms to 5.4 ms)"
std::string amount_phrase(const FunctionChange& function, const Explanation& explanation) {
    const auto amount = [&](double value) { return format_value(std::abs(value), explanation.unit); };
    const bool is_memory = explanation.unit == "B";
    const char* of_time = function.is_waiting ? "waits" : "takes";
    const char* when = explanation.is_per_operation ? "an operation" : "a run";
    std::string text = fmt::format("{} {} {} {}", is_memory ? "holds" : of_time, amount(function.change()),
                                   function.change() < 0 ? "less" : "more", is_memory ? "at the peak" : when);
    if (const auto& interval = function.interval; interval && interval->low * interval->high > 0) {
        const auto [near, far] = std::minmax({std::abs(interval->low), std::abs(interval->high)});
        text += fmt::format(" ({} to {})", amount(near), amount(far));
    }
    return text;
}

std::string share_phrase(double share) {
    constexpr double nearly_all = 0.995;
    constexpr double more_than_all = 1.1;
    if (share <= 0) return "";
    if (share < nearly_all) return fmt::format(": {:.0f}% of the change", 100 * share);
    return share < more_than_all ? ": all of the change"
                                 : ": more than the change, as other code went the other way";
}

std::string subject_of(const FunctionChange& function) {
    const std::string includes =
        function.includes.empty() ? "" : fmt::format(", counted with {},", some_of(function.includes));
    if (function.as_operator)
        return short_name(function.name) + (function.caller ? " in " + with_place(*function.caller) : "") +
               includes;
    if (function.is_a_function()) return with_place(function) + includes;
    return fmt::format("Outside any function of the project that was seen, {}",
                       function.name.substr(1, function.name.size() - 2));
}

std::string function_sentence(const FunctionChange& function, const Explanation& explanation) {
    const auto& as_operator = function.as_operator;
    const bool has_other_kernels =
        as_operator && !as_operator->kernels_came.empty() && !as_operator->kernels_went.empty();
    const bool leads_with_caller = function.caller && !as_operator;
    std::string text =
        fmt::format("{} {}", leads_with_caller ? with_place(*function.caller) : subject_of(function),
                    amount_phrase(function, explanation));
    if (leads_with_caller) text += ", through " + subject_of(function);
    if (text.ends_with(',')) text.pop_back();
    if (function.is_spread) text += ", spread over the functions that it calls";
    if (!function.via.empty() && function.via.front().change / function.change() > 0.5 &&
        function.via.front().name != function.name && !has_other_kernels)
        text += ", mostly in " + callee_name(function.via.front());
    return text + share_phrase(function.share) + "." +
           (as_operator ? operator_sentences(*as_operator, explanation.unit) : "");
}

// A function that is blamed for another's time too counts as one of its own callees.
void count_as_own_callee(FunctionChange& function, const std::vector<FunctionChange>& functions) {
    const auto callee = std::ranges::find_if(functions, [&](const FunctionChange& other) {
        return other.caller && other.share > 0 && !other.as_operator && other.caller->name == function.name &&
               other.caller->file == function.file;
    });
    if (callee == functions.end() || function.caller || function.share <= 0 || function.is_spread) return;
    function.caller = callee->caller;
    function.name = "its own code";
}

// The functions of one caller share a sentence, which has no interval.
std::vector<FunctionChange> merged_by_caller(const std::vector<FunctionChange>& functions) {
    std::vector<FunctionChange> merged;
    for (FunctionChange function : functions) {
        if (function.share < 0 && !function.as_operator) function.caller.reset();
        count_as_own_callee(function, functions);
        const auto first = std::ranges::find_if(merged, [&](const FunctionChange& other) {
            return function.caller && other.caller && !function.as_operator && !other.as_operator &&
                   std::tie(function.caller->name, function.caller->file) ==
                       std::tie(other.caller->name, other.caller->file);
        });
        if (first == merged.end()) {
            merged.push_back(std::move(function));
            continue;
        }
        first->name += " and " + function.name;
        first->a += function.a;
        first->b += function.b;
        first->share += function.share;
        first->file.clear();
        first->interval.reset();
        first->via.clear();
        first->includes.clear();
    }
    return merged;
}

// Those that went the row's way come first, and among them the project's.
std::vector<FunctionChange> changed_functions(const Explanation& explanation) {
    std::vector<FunctionChange> changed = explanation.functions;
    std::erase_if(changed, std::not_fn(&FunctionChange::has_changed));
    std::ranges::stable_sort(changed, std::greater(), [](const FunctionChange& function) {
        return std::pair(function.share > 0, function.is_a_function());
    });
    return merged_by_caller(changed);
}

// The package that has most of the change, and where within it.
std::optional<Callee> leading_package(const Explanation& explanation) {
    std::map<std::string, std::vector<Callee>> by_package;
    double whole = 0;
    for (const FunctionChange& function : explanation.functions) {
        whole += function.change();
        for (const Callee& callee : function.via) {
            if (function.has_changed() && !function.as_operator && !callee.package.empty())
                by_package[callee.package].push_back(callee);
        }
    }
    for (const auto& [package, callees] : by_package) {
        Callee sum = std::ranges::max(callees, {}, [&](const Callee& each) { return each.change / whole; });
        sum.change = 0;
        for (const Callee& each : callees) sum.change += each.change;
        if (whole != 0 && sum.change / whole > 0.5) return sum;
    }
    return std::nullopt;
}

std::vector<std::string> function_sentences(const Explanation& explanation) {
    constexpr std::size_t most_sentences = 5;  // the table has the others
    std::vector<std::string> sentences;
    if (const std::optional<Callee> callee = leading_package(explanation))
        sentences.push_back(fmt::format("{} {}, in {}.", callee->package,
                                        amount_phrase({.b = callee->change}, explanation),
                                        short_name(callee->name)));
    for (const FunctionChange& function : changed_functions(explanation)) {
        if (sentences.size() < most_sentences) sentences.push_back(function_sentence(function, explanation));
    }
    if (!sentences.empty() || explanation.functions.empty()) return sentences;
    const auto largest = std::ranges::find_if(explanation.functions, [](const FunctionChange& function) {
        return function.name != unattributed && function.verdict == FunctionVerdict::inconclusive;
    });
    if (explanation.profiles > 1 || largest == explanation.functions.end())
        return {"No function was shown to have changed."};
    return {"In one profile a side, " + function_sentence(*largest, explanation)};
}

}  // namespace

std::vector<std::string> explanation_sentences(const Row& row) {
    constexpr std::size_t most_waits = 3;
    if (!row.explanation) return {};
    std::vector<std::string> sentences = function_sentences(*row.explanation);
    if (const auto subclass = subclass_sentence(row.explanation->stacks))
        sentences.insert(sentences.begin(), *subclass);
    const std::vector<WaitChange>& waits = row.explanation->waits;
    for (const WaitChange& wait : std::span(waits).first(std::min(waits.size(), most_waits)))
        sentences.push_back(fmt::format(
            "The waits of {} for the device went from {} to {} a run, and each lets its queue run empty.",
            wait.name, in_groups(wait.a), in_groups(wait.b)));
    append(sentences, kernel_change_sentences(row));
    return sentences;
}

std::string leading_function(const Row& row) {
    if (const auto callee = leading_package(row.explanation.value_or(Explanation())))
        return callee_name(*callee);
    const std::vector<FunctionChange> changed = changed_functions(row.explanation.value_or(Explanation()));
    if (changed.empty() || changed.front().share <= 0 || !changed.front().is_a_function()) return "";
    const FunctionChange& first = changed.front();
    return short_name(first.caller && !first.as_operator ? first.caller->name : first.name);
}

std::vector<std::vector<std::string>> function_table(const Explanation& explanation) {
    std::vector<std::vector<std::string>> rows{{"A", "B", "change", "verdict", "function"}};
    const std::string& unit = explanation.unit;
    for (const FunctionChange& function : explanation.functions) {
        std::string what = function.name;
        if (!function.file.empty()) what += fmt::format(" ({})", source_place(function));
        if (function.is_spread) what += ", with the functions that it calls";
        if (function.caller) what += ", called by " + function.caller->name;
        for (const Callee& callee : function.via)
            if (callee.name != function.name)
                what += fmt::format(", {} in {}", signed_value(callee.change, unit), callee_name(callee));
        rows.push_back({format_value(function.a, unit), format_value(function.b, unit),
                        signed_value(function.change(), unit),
                        function.name == unattributed ? "" : std::string(name_of(function.verdict)), what});
    }
    return rows;
}

std::string explanation_text(const Row& row, const TextStyle& style) {
    if (!row.explanation) return "";
    if (row.explanation->functions.empty()) return style.lines(explanation_sentences(row), "  ");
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
