#pragma once

#include <string>
#include <string_view>

namespace regress::store {

// What the latest failed builds printed, as plain text in the cache.

// False if it cannot be written, which is no reason to lose the failure itself.
bool keep_build_log(const std::string& id, std::string_view text);
// Without an id, the newest. Throws UsageError if there is none.
std::string read_build_log(const std::string& id);
// Ends the first line of a failed build's message.
std::string pointer_to_build_log(const std::string& id);
// The log that such a message points to, or else the message itself.
std::string output_behind(const std::string& message);
void remove_build_logs();

}  // namespace regress::store
