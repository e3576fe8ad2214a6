#include "results/units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <span>

#include "util/strings.hpp"

namespace regress::inline results {
namespace {

struct Multiple {
    std::string_view name;
    double size;
};

constexpr std::array<Multiple, 4> shown_times{{{"ns", 1e-9}, {"µs", 1e-6}, {"ms", 1e-3}, {"s", 1}}};
constexpr std::array<Multiple, 14> other_times{{{"us", 1e-6},
                                                {"sec", 1},
                                                {"m", 60},
                                                {"min", 60},
                                                {"h", 3600},
                                                {"ps", 1e-12},
                                                {"μs", 1e-6},
                                                {"\xB5s", 1e-6},
                                                {"second", 1},
                                                {"seconds", 1},
                                                {"nanoseconds", 1e-9},
                                                {"microseconds", 1e-6},
                                                {"milliseconds", 1e-3},
                                                {"msec", 1e-3}}};
constexpr std::array<Multiple, 4> shown_sizes{{{"B", 1}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}}};

constexpr std::array<Multiple, 9> other_sizes{{{"byte", 1},
                                               {"bytes", 1},
                                               {"kB", 1e3},
                                               {"KB", 1e3},
                                               {"MB", 1e6},
                                               {"GB", 1e9},
                                               {"TB", 1e12},
                                               {"TiB", 0x1p40},
                                               {"Megabytes", 1e6}}};
constexpr std::array<Multiple, 8> element_counts{{{"elem", 1},
                                                  {"Kelem", 1e3},
                                                  {"Melem", 1e6},
                                                  {"Gelem", 1e9},
                                                  {"item", 1},
                                                  {"Kitem", 1e3},
                                                  {"Mitem", 1e6},
                                                  {"Gitem", 1e9}}};
constexpr std::array<Multiple, 4> bit_counts{{{"b", 1}, {"Kb", 1e3}, {"Mb", 1e6}, {"Gb", 1e9}}};

// The unit as a multiple of the base unit of its kind, or of itself.
Multiple in_base_unit(std::string_view unit) {
    if (const auto seconds = seconds_in(unit)) return {"s", *seconds};
    for (const auto& [base, multiples] : {std::pair("B", std::span<const Multiple>(shown_sizes)),
                                          {"B", other_sizes},
                                          {"elem", element_counts},
                                          {"b", bit_counts}}) {
        if (const auto found = std::ranges::find(multiples, unit, &Multiple::name); found != multiples.end())
            return {base, found->size};
    }
    return {unit, 1};
}

// What stands before the slash, and after it.
std::pair<Multiple, Multiple> as_quotient(std::string_view unit) {
    const std::size_t slash = std::min(unit.find('/'), unit.size());
    const Multiple above = in_base_unit(unit.substr(0, slash));
    const std::string_view below = unit.substr(std::min(slash + 1, unit.size()));
    const bool is_time_each = above.name == "s" && (below == "op" || below == "iter" || below == "call");
    return {above, in_base_unit(is_time_each ? "" : below)};
}

// Without the marks between groups of three digits. Absent if one stands anywhere else.
std::optional<std::string> ungrouped(std::string_view text, char decimal_mark) {
    const std::size_t whole = std::min({text.find(decimal_mark), text.find_first_of("eE"), text.size()});
    std::string plain;
    bool is_grouped = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const bool is_mark =
            text[at] != decimal_mark && std::string_view(".,' _").find(text[at]) != std::string_view::npos;
        const bool is_due = at > 0 && at < whole && (whole - at) % 4 == 0;
        if (is_mark ? !is_due || plain == "0" || (!is_grouped && plain.size() > 3U + (text[0] == '-' ? 1 : 0))
                    : is_due && is_grouped)
            return std::nullopt;
        is_grouped = is_grouped || is_mark;
        if (!is_mark) plain += text[at] == decimal_mark ? '.' : text[at];
    }
    return plain;
}

template <typename Number>
std::optional<Number> parse_whole_text(std::string_view text) {
    Number value{};
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error != std::errc{} || end != text.end()) return std::nullopt;
    return value;
}

std::string three_digits(double value) {
    const double size = std::abs(value);
    if (size == 0) return "0";
    if (size < 0.9995 || size >= 1e15) return fmt::format("{:.3g}", value);
    const int decimals = static_cast<int>(size < 9.995) + static_cast<int>(size < 99.95);
    return fmt::format("{:.{}f}", value, decimals);
}

std::string in_best_multiple(double value, std::span<const Multiple> multiples) {
    Multiple best = multiples.front();
    for (const Multiple& multiple : multiples) {
        if (std::abs(value) >= 0.9995 * multiple.size) best = multiple;
    }
    return fmt::format("{} {}", three_digits(value / best.size), best.name);
}

// Parts such as "1h" and "30m", added up.
std::optional<double> sum_of_parts(std::string_view text) {
    constexpr std::string_view numeric = "0123456789.";
    double total = 0;
    while (!text.empty()) {
        const std::size_t unit_start = std::min(text.find_first_not_of(numeric), text.size());
        const std::size_t unit_end = std::min(text.find_first_of(numeric, unit_start), text.size());
        const auto number = parse_number(text.substr(0, unit_start));
        const auto unit = seconds_in(trim(text.substr(unit_start, unit_end - unit_start)));
        if (!number || !unit) return std::nullopt;
        total += *number * *unit;
        text.remove_prefix(unit_end);
    }
    return total;
}

}  // namespace

std::optional<double> parse_number(std::string_view text) {
    text = trim(text);
    if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
    const auto value = parse_whole_text<double>(text);
    return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<double> parse_written_number(std::string_view text, char decimal_mark) {
    if (text.starts_with('+')) text.remove_prefix(1);
    for (const char mark : decimal_mark == 0 ? std::string(".,") : std::string(1, decimal_mark)) {
        const auto plain = ungrouped(text, mark);
        if (const auto value = plain ? parse_whole_text<double>(*plain) : std::nullopt) return value;
    }
    return std::nullopt;
}

double parse_fraction(std::string_view text, const Place& place) {
    text = trim(text);
    const bool percent = text.ends_with('%');
    const auto number = parse_number(text.substr(0, text.size() - (percent ? 1 : 0)));
    if (!number || *number < 0) {
        throw OptionError(place, "'{}' is not a percentage; write it like 2% or 0.02", text);
    }
    if (!percent && *number >= 1) {
        throw OptionError(place, "a bare '{}' is ambiguous; write {}% or {:g}", text, text, *number / 100);
    }
    return percent ? *number / 100 : *number;
}

double parse_duration(std::string_view text, const Place& place) {
    auto seconds = parse_number(text);
    if (!seconds) seconds = sum_of_parts(trim(text));
    if (!seconds || *seconds <= 0) {
        throw OptionError(place, "'{}' is not a time above zero; write it like 500ms, 90s, 10m or 2h", text);
    }
    return *seconds;
}

std::optional<double> parse_time(std::string_view text) {
    return text.empty() ? std::nullopt : sum_of_parts(text);
}

std::uint64_t parse_size(std::string_view text, const Place& place) {
    const std::size_t unit_start = std::min(text.find_first_not_of("0123456789."), text.size());
    const auto number = parse_number(text.substr(0, unit_start));
    std::string unit(trim(text.substr(unit_start)));
    std::ranges::transform(unit, unit.begin(), [](unsigned char letter) { return std::toupper(letter); });
    double multiple = 1;
    for (const std::string prefix : {"", "K", "M", "G", "T"}) {
        const bool is_this = unit == prefix || unit == prefix + "B" || unit == prefix + "IB";
        if (number && is_this) return static_cast<std::uint64_t>(std::min(*number * multiple, 0x1p63));
        multiple *= 1024;
    }
    throw OptionError(place, "'{}' is not a size; write it like 500M or 20G", text);
}

std::uint64_t parse_count(std::string_view text, const Place& place, std::uint64_t least) {
    const auto count = parse_whole_text<std::uint64_t>(trim(text));
    if (!count || *count < least) {
        throw OptionError(place, "'{}' will not do; give a whole number of {} or more", text, least);
    }
    return *count;
}

std::optional<double> seconds_in(std::string_view unit) {
    for (const auto multiples :
         {std::span<const Multiple>(shown_times), std::span<const Multiple>(other_times)}) {
        const auto found = std::ranges::find(multiples, unit, &Multiple::name);
        if (found != multiples.end()) return found->size;
    }
    return std::nullopt;
}

std::optional<double> conversion(std::string_view from, std::string_view to) {
    if (from == to) return 1;
    if (const auto seconds = to == "s" ? seconds_in(from) : std::nullopt) return seconds;
    const auto [from_above, from_below] = as_quotient(from);
    const auto [to_above, to_below] = as_quotient(to);
    if (from_above.name != to_above.name || from_below.name != to_below.name) return std::nullopt;
    return from_above.size / to_above.size * to_below.size / from_below.size;
}

std::string format_value(double value, std::string_view unit) {
    if (unit == "s" && value != 0) return in_best_multiple(value, shown_times);
    if (unit == "B") return in_best_multiple(value, shown_sizes);
    if (unit == "B/s") return in_best_multiple(value, shown_sizes) + "/s";
    return unit.empty() ? three_digits(value) : fmt::format("{} {}", three_digits(value), unit);
}

std::string format_duration(double seconds) {
    if (seconds < 90) return fmt::format("{:.0f} s", std::ceil(seconds));
    return seconds < 90 * 60 ? fmt::format("{:.0f} min", seconds / 60)
                             : fmt::format("{:.1f} h", seconds / 3600);
}

std::string format_percent(double fraction) {
    const double percent = 100 * fraction;
    const double size = std::abs(percent);
    if (size > 0 && size < 0.095) return fmt::format("{:.1g}%", percent);
    return fmt::format("{:.{}f}%", percent, size < 99.95 ? 1 : 0);
}

std::string format_ratio(double ratio, std::optional<Interval> interval) {
    const auto show = [as_factor = ratio >= 2](double value) {
        if (as_factor) return "×" + three_digits(value);
        return (value < 1 ? "-" : "+") + format_percent(std::abs(value - 1));
    };
    return interval ? fmt::format("{} ({} to {})", show(ratio), show(interval->low), show(interval->high))
                    : show(ratio);
}

}  // namespace regress::inline results
