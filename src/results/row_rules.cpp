#include "results/row_rules.hpp"

#include <algorithm>
#include <cmath>

#include "results/units.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::inline results {
namespace {

// Absent for a number without a unit, or with a percent sign.
std::optional<Threshold::Amount> amount_from(std::string_view text, const Place& place) {
    text = trim(text);
    const std::size_t unit_start = text.find_last_of("0123456789") + 1;
    const std::string unit(trim(text.substr(unit_start)));
    const auto value = parse_number(text.substr(0, unit_start));
    if (!value || unit.find_first_not_of(".% ") == std::string::npos) return std::nullopt;
    if (*value < 0 || (!conversion(unit, "s") && !conversion(unit, "B")))
        throw OptionError(place, "'{}' is not a percentage, a time or a size; write it like 2%, 10ns or 4KiB",
                          text);
    return Threshold::Amount{*value, unit};
}

}  // namespace

Threshold Threshold::parse(const std::vector<std::string>& texts, const Place& place) {
    Threshold threshold;
    for (const std::string& text : texts) {
        const std::optional<Amount> amount = amount_from(text, place);
        if (amount ? threshold.amount_in(amount->unit).has_value() : threshold.share.has_value())
            throw OptionError(
                place, "'{}' is a second one of its kind; give a share, a time and a size once each", text);
        if (amount) {
            threshold.amounts.push_back(*amount);
        } else {
            threshold.share = parse_fraction(text, place);
        }
    }
    return threshold;
}

std::optional<double> Threshold::amount_in(std::string_view unit) const {
    // A size for each operation is a size.
    if (unit.ends_with("/op")) unit.remove_suffix(3);
    for (const Amount& amount : amounts) {
        if (const auto factor = conversion(amount.unit, unit)) return amount.value * *factor;
    }
    return std::nullopt;
}

double share_at(double level, double share, double amount) {
    constexpr double largest_share = 1e6;
    return level > 0 ? std::max(share, std::min(amount / level, largest_share)) : share;
}

bool RowChoice::takes(const BenchmarkId& id, const std::string& metric_name) const {
    return (!name || name->is_in(name_of(id)) || name->is_in(title_of(id))) &&
           (device.empty() || id.device == device || id.device.starts_with(device + ":")) &&
           (metric.empty() || metric == metric_name);
}

Regex pattern_for_name(const std::string& name) {
    std::vector<std::string> parts = split(name, '*');
    for (std::string& part : parts) part = escape_in_pattern(part);
    return {R"((?s)\A)" + join(parts, ".*") + R"((?:/.*)?\z)", "name"};
}

bool Waiver::covers(const Row& row) const {
    const bool may_have_regressed = verdict == Verdict::regressed && row.verdict == Verdict::inconclusive;
    const bool is_named = rows.takes(row.id, row.metric.name) ||
                          (row.stands_for && rows.takes(*row.stands_for, row.metric.name));
    if ((row.verdict != verdict && !may_have_regressed) || !is_named || row.is_beyond_limit) return false;
    return !up_to || (row.result.ratio && std::abs(*row.result.ratio - 1) <= *up_to + 1e-9);
}

}  // namespace regress::inline results
