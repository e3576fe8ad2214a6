#pragma once

#include "process/lock.hpp"
#include "util/progress.hpp"

namespace regress::process {

// Set for every command that runs under the lock. A `regress` among them must not wait for its own parent.
inline constexpr const char* lock_variable = "REGRESS_HAS_TURN";

// A readers-writer lock on the machine, among the jobs that share a folder: they may build together, but each
// measures alone. The lock is held as long as its descriptor is open.
class MachineLock {
public:
    MachineLock(fs::path folder, Progress& progress);

    [[nodiscard]] Descriptor to_build() const { return take(Hold::shared); }
    [[nodiscard]] Descriptor to_measure() const { return take(Hold::alone); }

private:
    [[nodiscard]] Descriptor take(Hold hold) const;

    fs::path folder_;
    Progress* progress_;
    bool is_held_by_parent_;
    mutable bool has_explained_ = false;
};

}  // namespace regress::process
