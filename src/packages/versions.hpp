// The order of releases, as far as PEP 440, semantic versions and conda agree on it.
#pragma once

#include <compare>
#include <string>
#include <vector>

namespace regress::packages {

// What follows a plus is left aside.
std::weak_ordering compare_versions(const std::string& a, const std::string& b);

// Nightlies are too.
bool is_prerelease(const std::string& version);

// Those that lie strictly between the two, each once, in the order that leads from one to the other.
// Pre-releases count only if an end is one, and an ending such as +cpu must be that of an end.
std::vector<std::string> versions_between(std::vector<std::string> all, const std::string& from,
                                          const std::string& to);

}  // namespace regress::packages
