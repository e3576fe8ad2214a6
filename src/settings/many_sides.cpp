#include "settings/many_sides.hpp"

#include <algorithm>

#include "util/strings.hpp"

namespace regress::settings {
namespace {

// Whole families are benchmarks, and not sides.
std::vector<Option> options_of_a_side(const OptionSet& options) {
    std::vector<Option> all{option::run,   option::program, option::rev,
                            option::build, option::prepare, option::server};
    const auto is_one_variant = [](const std::string& name) { return name.find('/') != std::string::npos; };
    if (std::ranges::all_of(options.all(option::variant), is_one_variant)) all.push_back(option::variant);
    return all;
}

}  // namespace

std::vector<OptionSet> each_against_the_first(const OptionSet& options) {
    const std::vector<Option> varying = options_of_a_side(options);
    const Option most =
        std::ranges::max(varying, {}, [&](const Option& each) { return options.all(each).size(); });
    const std::size_t sides = options.all(most).size();
    if (sides <= 2) return {options};
    if (sides > most_sides)
        throw OptionError(most, "{} sides are too many; give at most {}", sides, most_sides);

    std::vector<OptionSet> pairs(sides - 1, options);
    for (const Option& each : varying) {
        const std::vector<std::string> values = options.all(each);
        if (values.size() <= 1) continue;
        if (values.size() != sides)
            throw OptionError(each,
                              " is given {} times, and --{} {} times; give it once, or once for each side",
                              values.size(), most.name, sides);
        for (std::size_t side = 1; side < sides; ++side)
            pairs[side - 1][each] = {values.front(), values[side]};
    }
    return pairs;
}

}  // namespace regress::settings
