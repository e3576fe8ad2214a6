#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include <boost/core/noncopyable.hpp>
#include <chrono>
#include <cstdint>
#include <map>

#include "process/command.hpp"
#include "process/strays.hpp"

namespace regress::process {

// What the kernel tells a parent about an ended child, and how long it took.
struct ExitInfo {
    int status = 0;
    rusage usage{};
    double seconds = 0;
};

// A running program that leads its own process group, with no input unless it is given one. It never outlives
// the object.
class Child : boost::noncopyable {
public:
    enum class State : std::uint8_t { running, ended, wants_terminal };

    // `outputs` maps the child's descriptors to ours. Throws std::system_error if it cannot start.
    Child(const fs::path& program, const Command& command, const std::map<int, int>& outputs,
          SharedWatchdog* shared_watchdog = nullptr);
    ~Child();

    [[nodiscard]] pid_t group() const { return id_; }
    [[nodiscard]] double age() const;

    // Does not wait. An ended child stays uncollected, so that its group's number cannot be reused yet.
    State state();

    // Whether address randomisation is off for it. False if the kernel does not tell.
    [[nodiscard]] bool has_fixed_addresses() const;

    void signal_group(int signal) const;

    // Waits for the child to end.
    ExitInfo collect();

private:
    pid_t id_ = 0;
    std::chrono::steady_clock::time_point started_;
    double lifetime_ = 0;
    bool collected_ = false;
};

}  // namespace regress::process
