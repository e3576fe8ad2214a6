#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "process/child.hpp"
#include "process/launch.hpp"
#include "util/descriptor.hpp"

namespace regress::executors {

// A program that we write to and read lines from. It lets others have the global lock while it waits, and
// works even once we have been asked to stop, so that there is a way to clean up.
class PipedProcess {
public:
    // Throws UsageError if it cannot start.
    explicit PipedProcess(const std::vector<std::string>& words);

    // False if it no longer listens.
    bool send(std::string_view text);

    // Absent if none came within that time, or ever will.
    std::optional<std::string> next_line(double seconds);

    // Whether it has ended, and all that it wrote has been taken.
    [[nodiscard]] bool is_over() const { return !output_.is_open() && unread_.empty(); }

    void close_input() { input_.close(); }
    void signal(int number) const { child_->signal_group(number); }

    // Drops what it writes. False if it still runs after that time.
    bool wait_for_end(double seconds);

    // The end of its standard error.
    [[nodiscard]] std::string complaints() const { return process::last_lines_of(tail_); }

private:
    void take_in(double seconds);

    Descriptor input_;
    Descriptor output_;
    Descriptor errors_;
    std::unique_ptr<process::Child> child_;
    std::string unread_;
    std::string tail_;
};

// The lines that a short command prints. None if it hangs.
std::vector<std::string> ask(const std::vector<std::string>& words);

}  // namespace regress::executors
