#pragma once

#include <functional>
#include <string>

#include "util/fs.hpp"

namespace regress::executors {

// Launches and times what it is asked to, until its input ends. That also ends whatever is running, so
// nothing outlives the regress that asked. `gpus` names this machine's GPU models.
int run_as_agent(const fs::path& marker, const std::function<std::string()>& gpus);

}  // namespace regress::executors
