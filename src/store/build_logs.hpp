#pragma once

#include <string>
#include <string_view>

namespace regress::store {

// What the latest failed builds printed, as plain text in the cache.

// False if it cannot be written, which is no reason to lose the failure itself.
bool keep_build_log(const std::string& id, std::string_view text);
// Without an id, the newest. Throws UsageError if there is none.
std::string read_build_log(const std::string& id);
void remove_build_logs();

}  // namespace regress::store
