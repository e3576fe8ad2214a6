// Runs a command under ptrace, with all its threads and children.
#pragma once

#include <sys/types.h>

#include <map>
#include <string>
#include <vector>

#include "profile/recording.hpp"
#include "profile/unwinder.hpp"
#include "util/interface.hpp"

namespace regress::profile {

// What makes a recording from the stops of the traced threads.
class Observer : public Interface {
public:
    // Whether threads also stop at the start and the end of each system call.
    [[nodiscard]] virtual bool follows_calls() const { return false; }

    // Is called between events, and gives the seconds after which it wants the next call.
    virtual double attend() { return 1; }

    // The thread will go on after this call. `status` is as wait gives it.
    virtual void on_stop(pid_t thread, int status) = 0;
    virtual void on_exec(pid_t process, pid_t former_thread) = 0;
    virtual void on_exit(pid_t thread) = 0;

    // The command has been told to end.
    virtual void on_termination() {}

    // So far. `top` is the command's own process.
    virtual Recording recording(pid_t top) = 0;
};

// Saves the recording when the command has ended, and gives its exit status. After SIGTERM, which the command
// gets too, that waits for all its processes.
int trace_command(std::vector<std::string> words, Observer& observer, const fs::path& folder);

}  // namespace regress::profile
