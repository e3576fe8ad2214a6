// Where builds and runs happen: on this machine, or on a cluster. The statistics and the search never know
// which.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>

#include "process/launch.hpp"
#include "results/report.hpp"
#include "util/interface.hpp"
#include "util/progress.hpp"

namespace regress::process {

// The place where something ran is gone, as by preemption. That says nothing of what ran.
class NodeLost : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

// Work that is lost this often in a row ends the job.
inline constexpr int most_losses = 4;

// One machine, for as long as it is ours. Each call may throw NodeLost.
class Slot : public Interface {
public:
    virtual Outcome launch(const Command& command, const LaunchOptions& options) = 0;

    // The CPU that it is on now.
    [[nodiscard]] virtual int cpu() const = 0;

    // The node's name, and a number that no other slot has had. Both are empty for this machine.
    [[nodiscard]] virtual std::string node() const = 0;
    [[nodiscard]] virtual std::size_t serial() const = 0;
};

// This machine.
Slot& own_slot();

// A place that shares no files with us, and has a copy of the project. A command for it holds only the
// variables that go on top of that place's own. If it is lost, it is reached and built again.
class Venue : public Slot {
public:
    // Both are paths of that place.
    [[nodiscard]] virtual fs::path project() const = 0;
    [[nodiscard]] virtual fs::path scratch_folder() const = 0;

    [[nodiscard]] virtual const Machine& machine() const = 0;
    [[nodiscard]] virtual const Cpus& cpus() const = 0;

    // Runs it unless it has already, and gives how that went.
    virtual Outcome build(const Command& command, std::optional<double> timeout) = 0;
};

// A cluster's nodes may have different GPUs, and pairs from those cannot be pooled.
class GpuModels : public Interface {
public:
    // From now on, all slots have one model. Gives its name.
    virtual std::string keep_to_one() = 0;

    // Whether that has been asked for, or the slots are asked for with GPUs.
    [[nodiscard]] virtual bool are_kept_apart() const = 0;

    // Moves on to another model that was met meanwhile, and gives its name. Empty if there is none.
    virtual std::string next_model() = 0;
};

// This one does everything here, one thing at a time.
class Executor : public Interface {
public:
    [[nodiscard]] virtual bool is_here() const { return true; }
    [[nodiscard]] virtual std::size_t builds_at_once() const { return 1; }
    [[nodiscard]] virtual std::size_t slots() const { return 1; }

    // May be called from within `run_concurrently`, and may throw NodeLost.
    virtual Outcome build(const Command& command, const LaunchOptions& options) {
        return own_slot().launch(command, options);
    }

    // Calls task(0) to task(count - 1), as many at once as there are slots, and returns when all are
    // done. Each has one slot to itself throughout. One that loses its slot is called again on another.
    virtual void spread(std::size_t count, const std::function<void(std::size_t, Slot&)>& task) {
        for (std::size_t index = 0; index < count; ++index) task(index, own_slot());
    }

    // Two more slots on this machine, in which the runs of a pair go on at once.
    [[nodiscard]] virtual bool runs_pairs_at_once() const { return false; }
    virtual Slot& pair_slot(std::size_t /*index*/) { return own_slot(); }

    // Gives the slots back. The next task asks for new ones.
    virtual void release() {}

    // The machine that runs are on, once one is known, unless it is this one.
    [[nodiscard]] virtual std::optional<Machine> machine() const { return std::nullopt; }

    // Null where all slots have the same GPUs.
    virtual GpuModels* gpu_models() { return nullptr; }

    // The place that this --via leads to, with a copy of the project for each `purpose`. Throws
    // TransientFailure if it cannot be reached.
    virtual Venue& venue(const std::string& /*via*/, const std::string& /*purpose*/) {
        throw std::logic_error("this executor has no venues");
    }

    // Where it says what it waits for. Null for nowhere.
    virtual void tell(Progress* /*progress*/) {}
};

Executor& plain_executor();

}  // namespace regress::process
