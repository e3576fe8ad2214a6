#pragma once

#include <limits>
#include <optional>
#include <string>

#include "process/child.hpp"
#include "process/forbidden_lines.hpp"
#include "process/launch.hpp"
#include "process/match_count.hpp"
#include "process/strays.hpp"

namespace regress::process {

inline constexpr double never = std::numeric_limits<double>::infinity();

double cpu_seconds_of(const rusage& usage);

Outcome refusal_of(const Command& command, const std::system_error& error);

// One command, from its start to its outcome. Whoever owns it decides when it gets to run.
class Launched {
public:
    // Starts it. The options and the watchdog outlive this.
    Launched(const Command& command, const LaunchOptions& options, SharedWatchdog& watchdog);

    // Null if it could not start.
    [[nodiscard]] Child* child() { return child_ ? &*child_ : nullptr; }
    // Waits for output or a signal, for that long at most. We hold the writing ends open, so only the child's
    // end ends a run.
    void wait(double seconds);
    // Whether it has ended, after running for so long. It is ended here if it is past its limit, if it wants
    // the terminal, or if the user asks us to stop.
    bool has_ended(double seconds);
    // Collects it, and kills what it left in its group.
    void reap();
    // After `reap`. `wall` replaces the time from its start to its end. Throws Interrupted.
    Outcome outcome(std::optional<double> wall = std::nullopt);

private:
    void start(const Command& command);
    void end_group(Child& child);
    bool read_from(const Pipe& pipe);

    const LaunchOptions* options_;
    SharedWatchdog* shared_watchdog_;
    Pipe output_ = open_pipe();
    Pipe errors_;  // if they are kept apart
    std::string tail_;
    Pipe accounts_;
    std::optional<Child> child_;
    std::optional<Watchdog> watchdog_;
    Outcome outcome_;
    ExitInfo exit_info_;
    std::optional<MatchCount> matches_;
    ForbiddenLines in_output_{options_->forbidden};
    ForbiddenLines in_errors_{options_->forbidden};
    std::optional<double> had_enough_at_;  // seconds
    bool was_interrupted_ = false;
};

}  // namespace regress::process
