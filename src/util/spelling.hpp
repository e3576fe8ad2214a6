#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace regress::inline util {

// Up to three of the known names that look like a mistyped one, the nearest first.
std::vector<std::string> nearest_names(std::string_view typed, const std::vector<std::string>& known);

// The end of an "unknown name" error: the nearest names, else some of the known ones, else `if_none`.
std::string suggest(std::string_view typed, const std::vector<std::string>& known,
                    std::string_view if_none = "there are none");

template <typename Named>
std::vector<std::string> names_of(const std::vector<Named>& things) {
    std::vector<std::string> names;
    names.reserve(things.size());
    for (const Named& thing : things) names.emplace_back(thing.name);
    return names;
}

}  // namespace regress::inline util
