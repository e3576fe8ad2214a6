#include "stats/take.hpp"

#include <numeric>

#include "results/units.hpp"
#include "stats/summary.hpp"

namespace regress::stats {

std::optional<Take> Take::named(std::string_view name) {
    if (name == "last") return Take();
    if (name == "first") return Take(Kind::first);
    if (name == "mean") return Take(Kind::mean);
    if (name == "sum") return Take(Kind::sum);
    if (name == "min") return Take(Kind::quantile, 0);
    if (name == "median") return Take(Kind::quantile, 0.5);
    if (name == "max") return Take(Kind::quantile, 1);
    const double percent = name.starts_with('p') ? parse_number(name.substr(1)).value_or(-1) : -1;
    if (percent < 0 || percent > 100) return std::nullopt;
    return Take(Kind::quantile, percent / 100);
}

double Take::of(std::span<const double> values) const {
    switch (kind_) {
        case Kind::first: return values.front();
        case Kind::mean: return mean(values);
        case Kind::sum: return std::reduce(values.begin(), values.end());
        case Kind::quantile: return quantile(values, share_);
        case Kind::last: break;
    }
    return values.back();
}

}  // namespace regress::stats
