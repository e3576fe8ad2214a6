#pragma once

#include <map>
#include <string>

namespace regress {

// The JSON Schema of regress.toml, for editors. `help` describes each option, by its name.
std::string config_schema(const std::map<std::string, std::string>& help);

}  // namespace regress
