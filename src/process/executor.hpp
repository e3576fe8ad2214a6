// Where builds and runs happen: on this machine, or on a cluster. The statistics and the search never know
// which.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "process/launch.hpp"
#include "process/open_watch.hpp"
#include "results/report.hpp"
#include "util/interface.hpp"
#include "util/progress.hpp"

namespace regress {

// The place where something ran is gone, as by preemption. That says nothing of what ran.
class Lost : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

// Work that is lost this often in a row ends the job.
inline constexpr int most_losses = 4;

// One machine, for as long as it is ours. Each call may throw Lost.
class Seat : public Interface {
public:
    virtual Outcome launch(const Command& command, const LaunchOptions& options) = 0;

    // Sees what gets opened there in between.
    virtual void watch(const std::vector<std::filesystem::path>& folders,
                       const std::vector<std::filesystem::path>& except) = 0;
    virtual OpenWatch::Seen stop_watching() = 0;

    // The CPU that it is on now.
    [[nodiscard]] virtual int cpu() const = 0;

    // The node's name, and a number that no other seat has had. Both are empty for this machine.
    [[nodiscard]] virtual std::string node() const = 0;
    [[nodiscard]] virtual std::size_t serial() const = 0;
};

// This machine.
Seat& own_seat();

// This one does everything here, one thing at a time.
class Executor : public Interface {
public:
    [[nodiscard]] virtual bool is_here() const { return true; }
    [[nodiscard]] virtual std::size_t builds_at_once() const { return 1; }
    [[nodiscard]] virtual std::size_t seats() const { return 1; }

    // May be called from within `together`, and may throw Lost.
    virtual Outcome build(const Command& command, const LaunchOptions& options) {
        return launch(command, options);
    }

    // Calls errand(0) to errand(count - 1), as many at once as there are seats, and returns when all are
    // done. Each has one seat to itself throughout. One that loses its seat is called again on another.
    virtual void spread(std::size_t count, const std::function<void(std::size_t, Seat&)>& errand) {
        for (std::size_t index = 0; index < count; ++index) errand(index, own_seat());
    }

    // Two more seats on this machine, in which the runs of a pair go on at once.
    [[nodiscard]] virtual bool has_lanes() const { return false; }
    virtual Seat& lane(std::size_t /*index*/) { return own_seat(); }

    // Gives the seats back. The next errand asks for new ones.
    virtual void release() {}

    // The machine that runs are on, once one is known, unless it is this one.
    [[nodiscard]] virtual std::optional<Machine> machine() const { return std::nullopt; }

    // From now on, all seats have one model of GPU. Gives its name, where seats could differ in that.
    virtual std::string keep_to_one_gpu() { return ""; }

    // Whether that has been asked for, or the seats are asked for with GPUs.
    [[nodiscard]] virtual bool minds_gpus() const { return false; }

    // Moves on to another model that was met meanwhile, and gives its name. Empty if there is none.
    virtual std::string next_gpu() { return ""; }

    // Where it says what it waits for. Null for nowhere.
    virtual void tell(Progress* /*progress*/) {}
};

Executor& plain_executor();

}  // namespace regress
