#include "search/switch_sets.hpp"

#include <algorithm>

namespace regress {
namespace {

using Set = SwitchSets::Set;

Set first_switches(std::size_t count) {
    Set set;
    while (set.size() < count) set.insert(set.size());
    return set;
}

Set together(Set set, const Set& more) {
    set.insert(more.begin(), more.end());
    return set;
}

// What `judge` says of the probe, or absent if one of its points does not build or run.
template <typename Judge>
auto if_usable(Probe probe, Lab& lab, Judge judge) -> std::optional<decltype(judge())> {
    try {
        if (lab.build(probe.a) && lab.build(probe.b)) return judge();
    } catch (const Unusable&) {
        return std::nullopt;
    }
    return std::nullopt;
}

}  // namespace

Line SwitchSets::line() const {
    return numbered_line(switches_);
}

Set SwitchSets::set_of(Point point) const {
    return point <= switches_ ? first_switches(point) : others_.at(point - switches_ - 1);
}

Point SwitchSets::point_of(const Set& set) {
    if (set.empty() || *set.rbegin() + 1 == set.size()) return set.size();
    const auto place = static_cast<std::size_t>(std::ranges::find(others_, set) - others_.begin());
    if (place == others_.size()) others_.push_back(set);
    return switches_ + 1 + place;
}

Set SwitchSets::with_partners(const Confirmation& cause, Survey& survey) {
    Set last;
    for (std::size_t each = cause.probe.a; each < cause.probe.b; ++each) last.insert(each);
    const double half = survey.estimate({cause.probe}).value / 2;
    Set partners;
    const auto hurts_after = [&](std::size_t count) {
        const Set context = together(first_switches(count), partners);
        const Probe probe{point_of(context), point_of(together(context, last))};
        return if_usable(probe, survey.lab(), [&] { return survey.exceeds(probe, half); }).value_or(false);
    };
    // It hurts after the first `enough` switches, so the last of the fewest that will do is a partner.
    for (std::size_t enough = cause.probe.a; enough > 0 && !hurts_after(0); partners.insert(--enough)) {
        for (std::size_t too_few = 0; enough - too_few > 1;) {
            const std::size_t middle = (too_few + enough) / 2;
            (hurts_after(middle) ? enough : too_few) = middle;
        }
    }
    return together(partners, last);
}

Set SwitchSets::without_idlers(const Set& members, double size, Bisection& search) {
    Set set = members;
    for (const std::size_t member : members) {
        Set others = set;
        others.erase(member);
        if (others.empty()) break;
        const Probe probe{point_of(others), point_of(set)};
        const auto is_needed = [&] { return search.court().try_case(probe, {}, size).has_value(); };
        if (!if_usable(probe, search.survey().lab(), is_needed).value_or(true)) set = others;
    }
    return set;
}

std::optional<Confirmation> SwitchSets::smallest_set(const Confirmation& cause, Bisection& search) {
    const double size = std::max(search.survey().estimate({cause.probe}).value, search.survey().least_size());
    const Probe probe{0, point_of(without_idlers(with_partners(cause, search.survey()), size, search))};
    if (probe == cause.probe) return cause;
    const auto confirm = [&] { return search.court().try_case(probe, {}, size); };
    return if_usable(probe, search.survey().lab(), confirm).value_or(std::nullopt);
}

}  // namespace regress
