#pragma once

#include <memory>

#include "cli/arguments.hpp"
#include "settings/settings.hpp"

namespace regress {

// A value that makes no sense is a UsageError that names its option.
Settings read_settings(const Arguments& arguments, const std::filesystem::path& folder);

// Null for the plain one.
std::unique_ptr<Executor> read_executor(const Arguments& arguments);

// The bound on the cache's size: from the option, the environment or the default.
std::uint64_t read_cache_limit(const Arguments& arguments);

}  // namespace regress
