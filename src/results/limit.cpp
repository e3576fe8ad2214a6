#include "results/limit.hpp"

#include "results/units.hpp"
#include "util/regex.hpp"
#include "util/strings.hpp"

namespace regress::inline results {

Limit Limit::parse(std::string_view text, const Place& place) {
    static const Regex amount(R"(\A([\d.]+(?:[eE][+-]?\d+)?) *([^\d\s.,][^\d]*)?\z)");
    const Regex::Groups found = amount.find(trim(text));
    const std::optional<double> value = found.empty() ? std::nullopt : parse_number(found[1]);
    if (!value)
        throw OptionError(place, "'{}' is not an amount; write it like 100ms, 64MiB or '900 req/s'", text);
    return {*value, std::string(found[2])};
}

}  // namespace regress::inline results
