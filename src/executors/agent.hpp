#pragma once

#include <filesystem>
#include <functional>
#include <string>

namespace regress {

// Launches and times what it is asked to, until its input ends. That also ends whatever is running, so
// nothing outlives the regress that asked. `gpus` names this machine's GPU models.
int run_as_agent(const std::filesystem::path& marker, const std::function<std::string()>& gpus);

}  // namespace regress
