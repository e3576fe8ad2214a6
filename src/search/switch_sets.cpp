#include "search/switch_sets.hpp"

#include <algorithm>

namespace regress::search {
namespace {

using Set = SwitchSets::Set;

Set first_switches(std::size_t count) {
    Set set;
    while (set.size() < count) set.insert(set.size());
    return set;
}

Set union_of(Set set, const Set& more) {
    set.insert(more.begin(), more.end());
    return set;
}

// What `judge` says of the two points, or absent if one of its points does not build or run.
template <typename Judge>
auto if_usable(PointPair points, Oracle& oracle, Judge judge) -> std::optional<decltype(judge())> {
    try {
        if (oracle.build(points.a) && oracle.build(points.b)) return judge();
    } catch (const Unusable&) {
        return std::nullopt;
    }
    return std::nullopt;
}

}  // namespace

Path SwitchSets::path() const {
    return numbered_path(switches_);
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

Set SwitchSets::with_partners(const Confirmation& cause, Observations& observations) {
    Set last;
    for (std::size_t each = cause.points.a; each < cause.points.b; ++each) last.insert(each);
    const double half = observations.estimate({cause.points}).value / 2;
    Set partners;
    const auto hurts_after = [&](std::size_t count) {
        const Set context = union_of(first_switches(count), partners);
        const PointPair points{point_of(context), point_of(union_of(context, last))};
        return if_usable(points, observations.oracle(), [&] { return observations.exceeds(points, half); })
            .value_or(false);
    };
    // It hurts after the first `enough` switches, so the last of the fewest that will do is a partner.
    for (std::size_t enough = cause.points.a; enough > 0 && !hurts_after(0); partners.insert(--enough)) {
        for (std::size_t too_few = 0; enough - too_few > 1;) {
            const std::size_t middle = (too_few + enough) / 2;
            (hurts_after(middle) ? enough : too_few) = middle;
        }
    }
    return union_of(partners, last);
}

Set SwitchSets::without_needless(const Set& members, double size, CulpritSearch& search) {
    Set set = members;
    for (const std::size_t member : members) {
        Set others = set;
        others.erase(member);
        if (others.empty()) break;
        const PointPair points{point_of(others), point_of(set)};
        const auto is_needed = [&] { return search.confirmer().confirm(points, {}, size).has_value(); };
        if (!if_usable(points, search.observations().oracle(), is_needed).value_or(true)) set = others;
    }
    return set;
}

std::optional<Confirmation> SwitchSets::smallest_set(const Confirmation& cause, CulpritSearch& search) {
    const double size =
        std::max(search.observations().estimate({cause.points}).value, search.observations().least_size());
    const PointPair points{
        0, point_of(without_needless(with_partners(cause, search.observations()), size, search))};
    if (points == cause.points) return cause;
    const auto confirm = [&] { return search.confirmer().confirm(points, {}, size); };
    return if_usable(points, search.observations().oracle(), confirm).value_or(std::nullopt);
}

}  // namespace regress::search
