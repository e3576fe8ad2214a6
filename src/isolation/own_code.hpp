#pragma once

#include "isolation/footprint.hpp"
#include "results/profile.hpp"

namespace regress::isolation {

// Tells a side's own code from that of the system, the toolchain and the packages that it uses.
class OwnCode {
public:
    OwnCode(Checkout tree, fs::path project);

    [[nodiscard]] bool holds(const fs::path& file) const;

    // Marks the frames, and gives their files the same paths on every side: those from the project's top.
    void mark(Profile& profile) const;

private:
    [[nodiscard]] fs::path from_top(const fs::path& file) const;

    Checkout tree_;
    fs::path project_;
    fs::path cache_;
};

}  // namespace regress::isolation
