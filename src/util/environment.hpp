#pragma once

#include <unistd.h>

#include <cstdlib>
#include <map>
#include <string>

namespace regress::inline util {

using Environment = std::map<std::string, std::string>;

// One of our own variables, or nothing.
inline std::string own_variable(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

inline Environment inherited_environment() {
    Environment environment;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view text = *entry;
        const std::size_t equals = text.find('=');
        if (equals != std::string_view::npos)
            environment.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
    return environment;
}

}  // namespace regress::inline util
