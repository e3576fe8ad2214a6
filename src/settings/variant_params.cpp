#include "settings/variant_params.hpp"

#include <fmt/core.h>

#include "results/units.hpp"
#include "settings/options.hpp"
#include "util/spelling.hpp"

namespace regress::settings {

VariantParams::VariantParams(const Params& params) {
    if (const auto cache = params.find(cache_name); cache != params.end()) {
        cold = cache->second == "cold";
        if (!cold && cache->second != "hot") {
            throw OptionError(Place::of_option(option::param.name, "cache"), "unknown value '{}'; {}",
                              cache->second, suggest(cache->second, {"hot", "cold"}));
        }
    }
    if (const auto count = params.find(devices_name); count != params.end()) {
        constexpr std::size_t most_devices = 256;
        devices = parse_count(count->second, Place::of_option(option::param.name, devices_name), 1);
        if (devices > most_devices)
            throw OptionError(Place::of_option(option::param.name, "devices"),
                              "{} is too many; give at most {}", devices, most_devices);
    }
}

}  // namespace regress::settings
