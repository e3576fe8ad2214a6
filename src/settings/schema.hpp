#pragma once

#include <string>

namespace regress::settings {

// The JSON Schema of regress.toml, for editors.
std::string config_schema();

}  // namespace regress::settings
