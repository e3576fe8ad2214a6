#pragma once

#include <array>
#include <functional>

#include "process/executor.hpp"
#include "process/launch.hpp"

namespace regress::process {

struct Slicing {
    std::function<bool()> coin;  // decides who goes first in each round but the first
    double patience = 1;  // seconds that one may wait in its turn, before the other gets to run after all
    // Both stand still for half of the time, which shows up whatever goes by the wall clock.
    bool leaves_gaps = false;
    // If given, it gains the seconds of each side's turns in which none of its threads could run.
    std::array<double, 2>* waits = nullptr;
};

// Runs both commands to their ends in turns of a few milliseconds, so that they meet the same machine. A
// command's wall time is the sum of its turns. Of the options for `launch_run`, only the substitutes apply.
std::array<Outcome, 2> launch_sliced(const std::array<const Command*, 2>& commands,
                                     const std::array<const LaunchOptions*, 2>& options,
                                     const Slicing& slicing);

// This machine, where a command has one unbroken turn, and its waits are counted as they are in slices.
class WatchedSlot : public Slot {
public:
    Outcome launch(const Command& command, const LaunchOptions& options) override;
    [[nodiscard]] int cpu() const override { return current_cpu(); }
    [[nodiscard]] std::string node() const override { return ""; }
    [[nodiscard]] std::size_t serial() const override { return 0; }

    double waits = 0;  // seconds
};

// Calls work(0) and work(1) at once, each with a slot on this machine. A command that one of them launches
// waits for the other's, and the two then take turns. Once the other's work is done, it runs alone.
void run_in_slices(const Slicing& slicing, const std::function<void(std::size_t, Slot&)>& work);

}  // namespace regress::process
