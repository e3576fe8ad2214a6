#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "variants/family.hpp"

namespace regress {

// Every compiled-in family.
const std::vector<Family>& families();

struct Selection {
    const Family* family;
    std::vector<Choice> choices;
    bool whole_family;
};

// "family", or what `full_name` gives. An unknown name is a UsageError that names `place` and the nearest
// ones.
Selection select_variants(const std::string& name, std::string_view place);

// "family/variant", then "+switch=value" for each switch that is set.
std::string full_name(const Family& family, const Choice& choice);

// Throws UsageError unless the family has that switch, with that value.
void require_switch(const Family& family, const std::string& name, const std::string& value,
                    std::string_view place);

template <typename Named>
std::vector<std::string> names_of(const std::vector<Named>& things) {
    std::vector<std::string> names;
    names.reserve(things.size());
    for (const Named& thing : things) names.push_back(thing.name);
    return names;
}

}  // namespace regress
