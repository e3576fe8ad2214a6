// A trace ends at ssh, or at the client of a container's daemon. If two sides give it the same and open the
// same, it has no way to run different code, and "unchanged" would mean nothing.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "isolation/footprint.hpp"
#include "trace/file_trace.hpp"

namespace regress::job {

// Looks at the first two sides of one benchmark: A and B, or the ends of a search.
class HandedWork {
public:
    // `given` is all of the side's commands and variables. Throws UsageError at the second side.
    void check(const trace::FileTrace& files, const isolation::Checkout& tree, const std::string& given,
               const std::string& subject);

private:
    std::optional<std::pair<std::string, std::string>> first_;  // its tree's owner, and a digest of its run
    bool has_checked_ = false;
};

}  // namespace regress::job
