#pragma once

#include <filesystem>

#include "process/lock.hpp"
#include "util/progress.hpp"

namespace regress {

// Set for every command that runs within a turn. A `regress` among them must not wait for its own parent.
inline constexpr const char* turn_variable = "REGRESS_HAS_TURN";

// The jobs that share a folder take turns at the machine: they may build together, but each measures alone.
// A turn lasts as long as its descriptor.
class Turns {
public:
    Turns(std::filesystem::path folder, Progress& progress);

    [[nodiscard]] Descriptor to_build() const { return take(Hold::shared); }
    [[nodiscard]] Descriptor to_measure() const { return take(Hold::alone); }

private:
    [[nodiscard]] Descriptor take(Hold hold) const;

    std::filesystem::path folder_;
    Progress* progress_;
    bool is_within_a_turn_;
    mutable bool has_explained_ = false;
};

}  // namespace regress
